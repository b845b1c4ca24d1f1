//! `knn`, `denoise`, `cluster`, `embed` and the pictures.

use crate::support::folder;

#[test]
fn points_as_people_save_them() {
    let edges = |points: &str, flags: &str| {
        folder().with("p.csv", points).run(&format!("knn p.csv -k 1 --sigma 1 {flags}")).clean().to_owned()
    };
    let expected = format!("source,target,weight\na,b,{}\nb,c,{}\n", (-0.25f64).exp(), (-4f64).exp());
    for points in [
        "node,x,y\na,0,7\nb,0.5,7\nc,2.5,7",
        "a;0;7\r\nb;0,5;7\r\nc;2,5;7",
        ",station,x\n0,a,0\n1,b,0.5\n2,c,2.5",
        "Stations\n\nx,ID\n0,a\n0.5,b\n2.5,c",
    ] {
        assert_eq!(edges(points, ""), expected, "{points:?}");
    }
    assert_eq!(edges("node,a,b,c\nx,0,0.5,2.5", "--transpose"), expected);
    for points in
        ["0,7\n0.5,7\n2.5,7", "x\n0\n0.5\n2.5", ",0,1\n0,0,7\n1,0.5,7\n2,2.5,7", "0,1\n0.0,7\n0.5,7\n2.5,7"]
    {
        assert_eq!(edges(points, ""), expected.replace("a,b", "0,1").replace("b,c", "1,2"), "{points:?}");
    }
    let knn = |points: &str, flags: &str| folder().with("p.csv", points).run(&format!("knn p.csv {flags}"));
    knn("0\n1\n9\n10.5", "-k 1").says("warning: the graph falls apart into 2").ok();
    knn("0\n1.5", "-k 2").fails(1, &["-k below 2"]);
    knn("a,0\na,1", "").fails(1, &["listed twice"]);
    knn("lat,lon\n100,0\n0,0", "").fails(1, &["latitude 100"]);
}

#[test]
fn denoise_fills_gaps_and_refuses_damage() {
    let denoise = |signal: &str, flags: &str| {
        folder()
            .with("g.csv", "a,b\nb,c\nc,d")
            .with("x.csv", signal)
            .run(&format!("denoise g.csv --signal x.csv {flags}"))
    };
    denoise("node,t\na,0\nb,\nc,NA\nd,3", "--strength 0").has_column("t", &[0.0, 1.0, 2.0, 3.0], 1e-12);
    denoise("node,t\na,1\nb,2\nc,4\nd,3", "--strength 0 --truth x.csv -q")
        .says("truth is 0 after denoising, 0 before")
        .ok();
    denoise("node,t\na,1\nb,2\nc,4\nd,3", "--holdout 0.5").says("on 2 hidden values").ok();
    denoise("node,t\na,0\nb,1x\nc,2\nd,3", "").fails(1, &["1x"]);
    denoise("node,t,u\na,0,\nb,1,\nc,2,\nd,3,", "").fails(1, &["no value at all"]);
    denoise("node,t\na,1\nb,2\nc,4\nd,3", "--strength -1").fails(1, &["negative"]);
}

#[test]
fn every_picture_is_well_formed_on_awkward_graphs() {
    for edges in ["source,target\n<b>&,<b>&", "<b>&,x\nx,y\nx,z\nu,v", "source,target,weight\n<b>&,x,0"] {
        let folder = folder().with("g.csv", edges);
        let nodes = folder.run("info g.csv --degrees");
        let rows = nodes.ok().lines().skip(1).map(|row| format!("{},1\n", row.split(',').next().unwrap()));
        let folder = folder.with("x.csv", format!("node,</text>\n{}", String::from_iter(rows)));
        for verb in [
            "info",
            "fourier",
            "cluster",
            "embed",
            "fourier --signal x.csv",
            "denoise --signal x.csv",
            "filter --signal x.csv --response meyer:3",
        ] {
            folder.run(&format!("{verb} g.csv --plot p.svg")).ok();
            let svg = folder.read("p.svg");
            let mut reader = quick_xml::Reader::from_str(&svg);
            while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
            assert!(
                // One node has no eigenvector to draw.
                (verb == "fourier" || svg.contains("&lt;b&gt;&amp;"))
                    && !svg.contains("NaN")
                    && !svg.contains("inf "),
                "{verb} on {edges}"
            );
        }
        let page = folder.run("report g.csv --signal x.csv");
        assert!(
            !page.ok().contains("<b>&,")
                && !page.out.contains("\"<b>")
                && !page.out.contains("<b></text>")
                && !page.out.contains("@@")
        );
    }
    let folder = folder();
    folder.run("fourier karate --density --plot p.png").clean();
    assert!(std::fs::read(folder.path("p.png")).unwrap().starts_with(b"\x89PNG"));
    folder.run("fourier karate --plot p.pdf").fails(2, &[".svg or .png"]);
    assert!(folder.run("fourier karate --format table").clean().contains('█'));
}
