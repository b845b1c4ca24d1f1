//! Meshes and matrices as they stand, from their files to the verbs.

use crate::support::{Folder, folder};

/// The eigenvalues of the regular octahedron on the unit sphere.
const LUMPED: [f64; 6] = [0.0, 2.0, 2.0, 2.0, 3.0, 3.0];
const FULL: [f64; 6] = [0.0, 4.0, 4.0, 4.0, 12.0, 12.0];
const POINTS: &str = "1 0 0\n0 1 0\n-1 0 0\n0 -1 0\n0 0 1\n0 0 -1\n";

fn meshes() -> Folder {
    folder().with_fixture("meshes")
}

#[test]
fn every_format_gives_the_same_surface() {
    let files = meshes();
    let text = ["octahedron.obj", "octahedron.off", "text.ply", "text-4.2.vtk", "text-5.1.vtk"];
    for name in text.into_iter().chain(["binary.ply", "binary-4.2.vtk", "binary-5.1.vtk"]) {
        files.run(&format!("fourier meshes/{name}")).has_column("eigenvalue", &LUMPED, 1e-12);
    }
    for name in text {
        let from_windows = format!("\u{feff}{}", files.read(&format!("meshes/{name}")).replace('\n', "\r\n"));
        let from = name.rsplit('.').next().unwrap();
        files.pipe(from_windows.as_bytes(), &format!("fourier - --from {from}")).has_column(
            "eigenvalue",
            &LUMPED,
            1e-12,
        );
    }
}

#[test]
fn the_formats_rarer_forms_are_read() {
    let vertices: String = POINTS.lines().map(|point| format!("v {point} 0.5 0.5 0.5\n")).collect();
    let obj = format!(
        "mtllib a.mtl\nf 1 2 5\n{vertices}vt 0 0\ng top\nf 2/1 3/1 5/1 # a comment\nf 3//1 4//1 5//1\nf 4/1/1 1/1/1 \\\n 5/1/1\n\
         o bottom\nf -5 -6 -1\nf 3 2 6\nf 4 3 6\nf 1 4 6\nl 1 3\n"
    );
    let off = format!(
        "OFF6 8 0\n{POINTS}3 0 1 4 255 0 0\n3 1 2 4\n3 2 3 4\n3 3 0 4\n3 1 0 5\n3 2 1 5\n3 3 2 5\n3 0 3 5\n"
    );
    let vtk = format!(
        "# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA\nFIELD FieldData 1\nTIME 1 1 double\n0.5\nPOINTS 6 float\n{POINTS}\
         METADATA\nINFORMATION 0\n\nLINES 1 3\n2 0 2\nTRIANGLE_STRIPS 2 10\n4 0 1 4 2\n4 0 3 4 2\n\
         POLYGONS 4 16\n3 1 0 5\n3 2 1 5\n3 3 2 5\n3 0 3 5\nPOINT_DATA 6\nSCALARS s float\n"
    );
    let files = folder().with("a.obj", obj).with("a.off", off).with("a.vtk", vtk);
    for name in ["a.obj", "a.off", "a.vtk"] {
        files.run(&format!("fourier {name}")).has_column("eigenvalue", &LUMPED, 1e-12);
    }
}

#[test]
fn a_faulty_mesh_is_refused_with_its_cause() {
    let triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    let grid = "# vtk DataFile Version 2.0\nx\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 6 float\n";
    for (name, content, cause) in [
        ("a.obj", format!("{triangle}f 1 2 4\n"), "no vertex 4"),
        ("a.obj", format!("{triangle}f 0 1 2\n"), "numbered from 1"),
        ("a.obj", triangle.into(), "no triangle"),
        ("a.off", format!("OFF\n6 2 0\n{POINTS}3 0 1 4\n"), "cut short"),
        (
            "a.ply",
            "ply\nformat ascii 1.0\nelement vertex 99999999999\nend_header\n".into(),
            "more than the file can hold",
        ),
        ("a.vtk", format!("{grid}1 0 0"), "cut short"),
        ("a.vtk", format!("{grid}{POINTS}CELLS 1 5\n4 0 1 2 4\nCELL_TYPES 1\n10\n"), "solid"),
    ] {
        folder().with(name, content).run(&format!("info {name}")).fails(1, &[name, cause]);
    }
}

#[test]
fn signals_may_still_have_rows_for_unused_vertices() {
    let files = folder()
        .with("a.obj", "v 9 9 9\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 2 3 4\n")
        .with("bare.csv", "x\n7\n1\n2\n3\n")
        .with("named.csv", "node,x\n3,3\n0,7\n1,1\n2,2\n");
    for signal in ["bare.csv", "named.csv"] {
        let run = files.run(&format!("filter a.obj --signal {signal} --response heat:0"));
        run.says("1 of the 4 vertices").has_column("x", &[1.0, 2.0, 3.0], 1e-12);
        assert_eq!(run.column("node"), [1.0, 2.0, 3.0]);
    }
}

#[test]
fn every_verb_takes_a_mesh() {
    let files = meshes()
        .with("x.csv", "x\n1\n0\n-1\n0\n0\n0\n")
        .with("l.csv", "node,label\n0,a\n1,a\n2,b\n3,b\n4,a\n5,b\n");
    let mesh = "meshes/octahedron.obj";
    // The signal is a coordinate, and so an eigenvector of 2.
    let halved = [0.5, 0.0, -0.5, 0.0, 0.0, 0.0];
    files
        .run(&format!("filter {mesh} --signal x.csv --response tikhonov:0.5"))
        .has_column("x", &halved, 1e-8);
    files
        .run(&format!("solve {mesh} --signal x.csv --laplacian random-walk"))
        .has_column("x", &halved, 1e-12);
    files.run(&format!("resistance {mesh}")).has_column("resistance", &[3f64.sqrt() * 5.0 / 12.0; 12], 1e-12);
    files.run(&format!("fourier {mesh} --unweighted --laplacian combinatorial")).has_column(
        "eigenvalue",
        &LUMPED.map(|x| 2.0 * x),
        1e-12,
    );
    files.run(&format!("convert {mesh} -o edges.csv")).says("not its areas").ok();
    for verb in [
        "info",
        "matrix",
        "embed",
        "cluster -k 2",
        "label --labels l.csv",
        "denoise --signal x.csv",
        "propagate --signal x.csv",
        "convolve --signal x.csv --kernel x.csv",
        "fourier --plot a.svg",
        "report -o a.html",
        "train --labels l.csv --model bruna --epochs 2 --split random:50/25/25",
    ] {
        files.run(&format!("{verb} {mesh}")).ok();
    }
}

#[test]
fn a_mass_is_lumped_or_full_or_a_files() {
    let files = meshes().with("edge.csv", "a,b\n").with("m.csv", "node,mass\nb,0.25\na,1\n");
    files.run("fourier meshes/octahedron.obj --mass lumped").has_column("eigenvalue", &LUMPED, 1e-12);
    files.run("fourier meshes/octahedron.obj --mass full").has_column("eigenvalue", &FULL, 1e-12);
    files.run("fourier edge.csv --mass m.csv").has_column("eigenvalue", &[0.0, 5.0], 1e-12);
    files.run("fourier edge.csv --mass full").fails(2, &["needs a mesh"]);
    files.run("fourier meshes/octahedron.obj --mass full --density").fails(2, &["--density does not apply"]);
}

#[test]
fn an_operator_is_taken_as_it_stands() {
    let market = |entries: &str| format!("%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n{entries}");
    let files = folder()
        .with("a.mtx", market("1 1 2\n2 1 -1\n2 2 2\n"))
        .with("m.mtx", market("1 1 2\n2 1 1\n2 2 2\n"))
        .with("upper.csv", "source,target,weight\n0,0,2\n0,1,-1\n1,1,2\n")
        .with("skew.csv", "source,target,weight\n0,1,1\n1,0,2\n")
        .with("x.csv", "x\n3\n5\n");
    for name in ["a.mtx", "upper.csv"] {
        files.run(&format!("fourier {name} --from operator")).has_column("eigenvalue", &[1.0, 3.0], 1e-12);
    }
    let pencil = "fourier a.mtx --from operator --mass m.mtx";
    files.run(pencil).has_column("eigenvalue", &[1.0 / 3.0, 3.0], 1e-12);
    files.run(&format!("{pencil} --signal x.csv -o c.csv")).ok();
    files.run(&format!("{pencil} --inverse c.csv")).has_column("x", &[3.0, 5.0], 1e-12);
    files.run("fourier skew.csv --from operator").fails(1, &["not symmetric"]);
    files.run("cluster a.mtx --from operator").fails(2, &["only fourier"]);
}
