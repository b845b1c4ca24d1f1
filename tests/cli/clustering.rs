//! `cluster`: its summary, its table of classes and its refusals.

use crate::support::folder;

const TRIANGLES: &str = "source,target\na,b\nb,c\na,c\nc,d\nd,e e\ne e,=f\nd,=f";
const CLASSES: &str = "node,label\na,x\nb,x\nc,y\nd,y\ne e,y";

#[test]
fn the_summary_and_the_classes_describe_each_cluster() {
    let folder = folder().with("g.csv", TRIANGLES).with("l.csv", CLASSES);
    let run = folder.run("cluster g.csv -k 2 --labels l.csv --summary s.csv");
    assert!(run.ok().starts_with("node,cluster\n"));
    assert!(run.err.contains("2 clusters of 3 and 3 nodes"), "{}", run.err);
    assert!(run.err.contains("cluster  x  y\n      0  0  2\n      1  2  1\n"), "{}", run.err);
    let seventh = 1.0 / 7.0;
    let expected = format!(
        "cluster,size,volume,conductance,leaders,class,share\n0,3,7,{seventh},\"'=f d \"\"e e\"\"\",y,1\n1,3,7,{seventh},a b c,x,{}\n",
        2.0 / 3.0
    );
    assert_eq!(folder.read("s.csv"), expected);
}

#[test]
fn a_summary_never_replaces_another_file_of_the_run() {
    let folder = folder().with("g.csv", TRIANGLES).with("l.csv", CLASSES);
    for flags in ["g.csv", "l.csv --labels l.csv", "o.csv -o o.csv", "s.npy"] {
        assert_eq!(folder.run(&format!("cluster g.csv -k 2 --summary {flags}")).code, Some(2), "{flags}");
    }
    assert_eq!((folder.read("g.csv"), folder.read("l.csv")), (TRIANGLES.into(), CLASSES.into()));
}
