//! Graph formats, read and written.

use std::io::Write;

use crate::support::{Run, folder};

const NAMED: &str = "node,a,b,c,d\na,0,2,0,0\nb,2,0,1,0\nc,0,1,0,0\nd,0,0,0,0\n";
const NUMBERED: &str = "node,0,1,2,3\n0,0,2,0,0\n1,2,0,1,0\n2,0,1,0,0\n3,0,0,0,0\n";
const TEXTS: [&str; 8] = ["csv", "gml", "graphml", "gexf", "net", "json", "mtx", "graph"];

fn fixture(extension: &str) -> String {
    std::fs::read_to_string(format!("tests/fixtures/formats/g.{extension}")).unwrap()
}

fn matrix(extension: &str, content: impl AsRef<[u8]>) -> Run {
    folder().with(&format!("g.{extension}"), content).run(&format!("matrix g.{extension} --max-memory 1G"))
}

#[test]
fn matrix_market_entries_may_be_spaced_in_any_way() {
    let read =
        |body: &str| matrix("mtx", format!("%%MatrixMarket matrix coordinate real general\n3 3 4\n{body}"));
    let plain = read("1 2 0.5\n2 1 0.5\n3 2 1\n2 3 1");
    assert_eq!(plain.ok(), "node,0,1,2\n0,0,0.5,0\n1,0.5,0,1\n2,0,1,0\n");
    assert_eq!(read(" 1\t2  5e-1 \r\n% note\r\n\r\n+2 0000000001 .5\r3 2 1\n2 3 1.0\t\n").ok(), plain.ok());
    read("1 2 0.5x\n2 1 0.5\n3 2 1\n2 3 1").fails(1, &["line 3", "0.5x"]);
    read("1 2 0.5\n2 1 0.5 7\n3 2 1\n2 3 1").fails(1, &["line 4", "not an entry"]);
}

#[test]
fn every_format_gives_the_same_graph_however_it_is_saved() {
    for (place, extension) in TEXTS.into_iter().enumerate() {
        let (text, expected) = (fixture(extension), if place < 6 { NAMED } else { NUMBERED });
        let wide: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for content in
            [text.clone().into(), text.replace('\n', "\r\n").into(), text.replace('\n', "\r").into(), wide]
        {
            assert_eq!(matrix(extension, content).clean(), expected, "{extension}");
        }
        // All but METIS are known by their content.
        if extension != "graph" {
            assert_eq!(folder().pipe(text.as_bytes(), "matrix -").clean(), expected, "{extension}");
        }
    }
    let folder = folder().with_fixture("formats").with_fixture("npz");
    assert_eq!(folder.run("matrix formats/g.npy").clean(), NUMBERED);
    assert_eq!(folder.run("matrix formats/g.adjlist").clean(), NAMED.replace('2', "1"));
    for kind in ["csr", "csc", "coo", "dia"] {
        assert_eq!(
            folder.run(&format!("convert npz/{kind}.npz")).clean(),
            "source,target,weight\n0,1,2\n1,2,1\n3,3,0\n"
        );
    }
}

#[test]
fn matrix_market_has_two_layouts_and_three_symmetries() {
    for (kind, body, rows) in [
        ("array real general", "2 2\n1\n2\n3\n4", "0,1,3\n1,2,4\n"),
        ("array integer symmetric", "2 2\n1\n2\n4", "0,1,2\n1,2,4\n"),
        ("array real skew-symmetric", "2 2\n2", "0,0,-2\n1,2,0\n"),
        ("coordinate real skew-symmetric", "2 2 1\n2 1 2", "0,0,-2\n1,2,0\n"),
        ("Coordinate Pattern General", "2 2 2\n1 2\n2 2", "0,0,1\n1,0,1\n"),
    ] {
        assert_eq!(
            matrix("mtx", format!("%%MatrixMarket matrix {kind}\n{body}")).clean(),
            format!("node,0,1\n{rows}")
        );
    }
    for (other, directed) in [("1", false), ("1.0000000000000002", false), ("1.000001", true)] {
        let text = format!("%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n2 1 {other}");
        assert!(folder().with("g", text).run("info g").clean().contains(&format!("directed,{directed}")));
    }
}

#[test]
fn an_undirected_edge_among_arcs_goes_both_ways() {
    let expected = "node,1,2,3\n1,0,1,0\n2,0,0,1\n3,0,1,0\n";
    assert_eq!(matrix("net", "*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3").clean(), expected);
    assert_eq!(matrix("net", "*Vertices 3\n*Matrix\n0 1 0\n0 0 1\n0 1 0").clean(), expected);
    let edges = r#"<edge source="1" target="2" directed="true"/><edge source="2" target="3"/>"#;
    let text =
        format!(r#"<graphml><graph><node id="1"/><node id="2"/><node id="3"/>{edges}</graph></graphml>"#);
    assert_eq!(matrix("graphml", text).clean(), expected);
}

#[test]
fn what_is_written_is_read_back() {
    let awkward =
        "source,target,weight\n\"Zoë \"\"Z\"\" <&>\",b\\,0.1\nb\\,=1+1,-1e-20\n007,007,3e21\nalone,alone,0\n";
    for flag in ["", "--directed"] {
        let folder = folder().with("g.csv", awkward);
        let expected = folder.run(&format!("matrix g.csv {flag}"));
        let values = |run: &Run| {
            Vec::from_iter(run.clean().lines().skip(1).map(|row| row.split_once(',').unwrap().1.to_owned()))
        };
        for file in ["h.gml", "h.graphml", "h.gexf.gz", "h.net", "h.json", "h.mtx", "h.npz", "h.npy"] {
            folder.run(&format!("convert g.csv {flag} -o {file}")).clean();
            let back = folder.run(&format!("matrix {file}"));
            assert_eq!(values(&back), values(&expected), "{file}");
            assert_eq!(back.out == expected.out, !["h.mtx", "h.npz", "h.npy"].contains(&file), "{file}");
        }
        folder.run(&format!("convert g.csv {flag} -o h.graph")).fails(1, &["METIS holds no"]);
        folder.run(&format!("convert g.csv {flag} -o h.adjlist")).fails(1, &["cannot hold the name"]);
    }
    let folder = folder().with_fixture("formats");
    folder.run("convert formats/g.gml -o h.graph").says("holds no names").clean();
    assert_eq!(folder.read("h.graph"), "4 2 001\n2 2\n1 2 3 1\n2 1\n\n");
    assert_eq!(folder.run("matrix h.graph").clean(), NUMBERED);
    folder.run("convert formats/g.gml -o h.adjlist --unweighted").clean();
    assert_eq!(folder.read("h.adjlist"), "a b\nb c\nc\nd\n");
}

#[test]
fn attributes_stand_in_for_files() {
    let folder = folder().with_fixture("formats");
    for (file, name) in
        [("g.gml", "graphics.x"), ("g.graphml", "x"), ("g.gexf", "x"), ("g.net", "x"), ("g.json", "x")]
    {
        let signal = |file: &str, name: &str| {
            folder.run(&format!("propagate {file} --signal {name} --hops 0")).column(name)
        };
        assert_eq!(signal(&format!("formats/{file}"), name), [0.1, 0.2, 0.3, 0.4]);
        for copy in ["h.graphml", "h.gexf", "h.json"] {
            folder.run(&format!("convert formats/{file} -o {copy}")).clean();
            assert_eq!(signal(copy, name), [0.1, 0.2, 0.3, 0.4]);
        }
    }
    assert!(
        folder
            .run("propagate formats/g.json --signal pos,x --hops 0 --largest-component")
            .clean()
            .ends_with("c,4,5,0.3\n")
    );
    folder.run("train formats/g.gml --features graphics --labels side --save m").clean();
    assert!(
        folder.run("predict formats/g.gml --features graphics --load m").clean().contains("a,left & up,")
    );
    folder.run("fourier formats/g.gml --signal side").fails(1, &["\"side\" of node \"a\"", "no number"]);
    folder.run("fourier formats/g.gml --signal sied").fails(1, &["no such file or attribute", "\"side\""]);
    folder.run("info formats/g.gml --weight-column cost").fails(1, &["no edge has the attribute"]);
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for extension in ["gml", "graphml", "gexf", "json", "mtx", "graph"] {
        let text = fixture(extension);
        for end in (0..text.len() - 3).step_by(7) {
            matrix(extension, &text[..end]).fails(1, &[&format!("g.{extension}")]);
        }
    }
}

#[test]
fn bad_files_name_their_fault() {
    let banner = "%%MatrixMarket matrix coordinate real general\n";
    for (extension, content, words) in [
        ("mtx", format!("{banner}2 3 0"), "only a square"),
        ("mtx", format!("{banner}2 2 9999999999999\n1 2 1"), "declares 9999999999999 entries, but has 1"),
        ("mtx", format!("{banner}2 2 1\n1 2 1\n2 1 1"), "but has 2"),
        ("mtx", format!("{banner}2 2 1\n0 2 1"), "line 3: \"0\" is not a node"),
        ("mtx", format!("{banner}2 2 1\n1 2 nan"), "finite"),
        ("mtx", format!("{banner}2000000000 2000000000 0"), "of memory"),
        ("mtx", banner.replace("real", "complex"), "complex"),
        ("graph", "3 2\n2\n1\n\n".into(), "ends of edges"),
        ("graph", "3 1\n2\n3\n\n".into(), "both its ends"),
        ("graph", "2000000000 1\n2\n1\n".into(), "declares 2000000000 nodes"),
        ("net", "*Vertices 2000000000".into(), "of memory"),
        ("net", "*Vertices 3\n1 a".into(), "declares 3 vertices"),
        ("gml", format!("graph [ {}", "a [ ".repeat(100_000)), "nested"),
        ("gml", "graph [ node [ id 1 ] edge [ source 1 target 2 ] ]".into(), "no node declares"),
        ("gml", "graph [ node [ id 1 ] node [ id 1 ] ]".into(), "declared twice"),
        ("graphml", format!("<graphml>{}", "<a>".repeat(100_000)), "nested"),
        (
            "graphml",
            r#"<!DOCTYPE g [<!ENTITY e "x">]><graphml><graph><node id="&e;"/></graph></graphml>"#.into(),
            "entity",
        ),
        ("graphml", "<html></html>".into(), "html"),
        ("gexf", fixture("gexf").replace("count=\"4", "count=\"5"), "declares 5 nodes"),
        (
            "json",
            format!(
                r#"{{"links": [], "nodes": [{{"id": {}{}}}]}}"#,
                "[".repeat(100_000),
                "]".repeat(100_000)
            ),
            "recursion",
        ),
        ("json", r#"{"links": [], "nodes": [{"id": 0, "x": NaN}]}"#.into(), "JSON has no NaN"),
        ("json", r#"{"links": [], "nodes": [{"id": 0, "x": -Infinity}]}"#.into(), "JSON has no NaN"),
        ("gexf", " \n".into(), "the file is empty"),
        ("json", r#"{"a": 1}"#.into(), "not node-link"),
    ] {
        matrix(extension, content).fails(1, &[words]);
    }
    for start in
        [&b"\x93NUMPY\x01\0\x64\0"[..], b"\x93NUMPY\x02\0\x64\0\0\0", b"\x93NUMPY\x02\0\xff\xff\xff\xff"]
    {
        matrix("npy", [start, &[b'['; 100]].concat()).fails(1, &["header is damaged"]);
    }
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(&b"1,2\n".repeat(1 << 22)).unwrap();
    folder()
        .with("g.gz", packer.finish().unwrap())
        .run("info g.gz --max-memory 20M")
        .fails(1, &["unpacks to", "--max-memory"]);
}

#[test]
fn completions_know_verbs_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = folder().run(&format!("completions {shell}"));
        assert!(script.clean().contains("fourier") && script.out.contains("weight-decay"));
    }
}
