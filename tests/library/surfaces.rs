//! Meshes: their spectra, and that the engines take their negative weights.

use std::collections::HashMap;
use std::f64::consts::PI;

use spectral_gcn::faer::Mat;
use spectral_gcn::{FilterOptions, Laplacian, Mesh, Method, Response, Spectrum, SpectrumOptions, analysis};

use crate::support::*;

/// An octahedron whose triangles are quartered so many `times`, on the unit sphere.
fn sphere(times: usize) -> Mesh {
    let mut points = vec![
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [-1.0, 0.0, 0.0],
        [0.0, -1.0, 0.0],
        [0.0, 0.0, 1.0],
        [0.0, 0.0, -1.0],
    ];
    let mut faces: Vec<[usize; 3]> = (0..4).flat_map(|i| [4, 5].map(|pole| [i, (i + 1) % 4, pole])).collect();
    for _ in 0..times {
        let mut middles = HashMap::new();
        let mut middle = |a: usize, b: usize| {
            *middles.entry((a.min(b), a.max(b))).or_insert_with(|| {
                let sum: [f64; 3] = std::array::from_fn(|axis| points[a][axis] + points[b][axis]);
                points.push(sum.map(|x| x / sum.iter().map(|x| x * x).sum::<f64>().sqrt()));
                points.len() - 1
            })
        };
        let quartered = |[a, b, c]: [usize; 3]| {
            let (ab, bc, ca) = (middle(a, b), middle(b, c), middle(c, a));
            [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
        };
        faces = faces.into_iter().flat_map(quartered).collect();
    }
    Mesh::new(&points, faces).unwrap().value
}

/// The unit square in `side` × `side` quadrilaterals, whose inner corners are moved so that many angles are obtuse.
fn rough_square(side: usize) -> Mesh {
    let place = |i: usize, salt: usize| {
        let shift = if i == 0 || i == side { 0.0 } else { 0.3 * ((31 * i + 17 * salt * salt) as f64).sin() };
        (i as f64 + shift) / side as f64
    };
    let points: Vec<[f64; 3]> =
        (0..=side).flat_map(|i| (0..=side).map(move |j| [place(i, j), place(j, i + 1), 0.0])).collect();
    let at = |i: usize, j: usize| i * (side + 1) + j;
    let faces = (0..side)
        .flat_map(|i| (0..side).map(move |j| [at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)]));
    Mesh::new(&points, faces).unwrap().value
}

fn with_full_mass(mesh: &Mesh, count: usize) -> Spectrum {
    let mut options = SpectrumOptions::default();
    options.count = Some(count);
    Spectrum::of_matrix(
        mesh.graph().nodes(),
        &combinatorial(mesh.graph()).to_sparse(),
        Some(&mesh.full_mass()),
        &options,
    )
    .unwrap()
}

#[test]
fn a_spheres_eigenvalues_approach_those_of_the_spherical_harmonics() {
    let harmonics: Vec<f64> = (0..5).flat_map(|l| vec![(l * (l + 1)) as f64; 2 * l + 1]).collect();
    let errors = |times: usize| {
        let mesh = sphere(times);
        let lumped = Spectrum::lowest(&mesh.graph().laplacian(Laplacian::RandomWalk), 25).unwrap();
        [lumped, with_full_mass(&mesh, 25)].map(|spectrum| {
            spectrum
                .eigenvalues()
                .iter()
                .zip(&harmonics)
                .map(|(value, exact)| (value - exact).abs())
                .fold(0.0, f64::max)
        })
    };
    for (coarse, fine) in errors(5).into_iter().zip(errors(6)) {
        // Linear elements have an error of the order of h².
        assert!(fine < 0.05 && (3.8..4.2).contains(&(coarse / fine)), "{coarse} and {fine}");
    }
}

#[test]
fn negative_weights_keep_their_sign_and_make_no_signed_graph() {
    let mesh = rough_square(30);
    let graph = mesh.graph();
    assert!(graph.edges().any(|(_, _, weight)| weight < 0.0) && !graph.is_signed());
    assert_close(&[graph.areas().unwrap().iter().sum()], &[1.0], 1e-12);
    // The energy of a linear function is exact on any triangles.
    let x = Mat::from_fn(graph.node_count(), 1, |i, _| {
        3.0 * mesh.positions()[i][0] + 4.0 * mesh.positions()[i][1]
    });
    assert_close(
        &[(x.transpose() * combinatorial(graph).apply(x.as_ref()).unwrap())[(0, 0)]],
        &[25.0],
        1e-10,
    );
    let spectrum = Spectrum::lowest(&graph.laplacian(graph.usual_laplacian()), 4).unwrap();
    assert_close(spectrum.eigenvalues(), &[0.0, 1.0, 1.0, 2.0].map(|k| k * PI * PI), 0.06);
    assert_eq!(spectrum.eigenvalues()[0], 0.0);
}

#[test]
fn both_engines_and_the_solver_agree_on_a_mesh() {
    let mesh = rough_square(12);
    let x = signals::<f64>(mesh.graph().node_count(), 2);
    let mut options = FilterOptions::default();
    options.method = Method::Chebyshev;
    for &kind in Laplacian::ALL {
        let laplacian = mesh.graph().laplacian(kind);
        let spectrum = Spectrum::full(&laplacian).unwrap();
        assert!(spectrum.eigenvalues().iter().all(|&value| value <= laplacian.bound()));
        let heat = Response::heat(20.0 / laplacian.bound());
        let by_polynomial = heat.apply_with(&laplacian, x.as_ref(), &options).unwrap().values;
        assert_same(by_polynomial.as_ref(), heat.apply_in(&spectrum, x.as_ref()).unwrap().as_ref(), 1e-7);
        let inverse = Response::from_fn(|value| if value > 0.0 { value.recip() } else { 0.0 });
        assert_same(
            laplacian.solve(x.as_ref()).unwrap().as_ref(),
            inverse.apply_in(&spectrum, x.as_ref()).unwrap().as_ref(),
            1e-9,
        );
    }
    assert_eq!(analysis::cluster(mesh.graph(), 4).unwrap().sizes.len(), 4);
}

#[test]
fn tiny_triangles_do_not_merge_the_lowest_eigenvalues() {
    // Rings of 40 vertices that shrink to 10⁻⁸ of the unit disc, whose first eigenvalues are 1.841² twice and 3.054² twice.
    let (rings, around) = (120, 40);
    let point = |i: usize| {
        let (radius, angle) =
            (0.857f64.powi((i / around) as i32), 2.0 * PI * (i % around) as f64 / around as f64);
        [radius * angle.cos(), radius * angle.sin(), 0.0]
    };
    let beside = |i: usize| i / around * around + (i + 1) % around;
    let faces = (0..(rings - 1) * around).map(|i| [i, beside(i), beside(i) + around, i + around]);
    let mesh = Mesh::new(&(0..rings * around).map(point).collect::<Vec<_>>(), faces).unwrap();
    assert!(mesh.notes.last().unwrap().is_warning());
    let lumped = Spectrum::lowest(&mesh.value.graph().laplacian(Laplacian::RandomWalk), 5).unwrap();
    for spectrum in [lumped, with_full_mass(&mesh.value, 5)] {
        assert_close(spectrum.eigenvalues(), &[0.0, 3.39, 3.39, 9.33, 9.33], 0.25);
    }
}

#[test]
fn the_transform_with_a_full_mass_has_its_inverse() {
    let mesh = rough_square(6);
    let spectrum = with_full_mass(&mesh, 49);
    let x = signals::<f64>(49, 2);
    assert_same(
        spectrum.inverse(spectrum.transform(x.as_ref()).unwrap().as_ref()).unwrap().as_ref(),
        x.as_ref(),
        1e-12,
    );
}

#[test]
fn a_face_is_cut_inside_itself_and_keeps_every_side() {
    // A U, with a corner in the middle of its straight bottom.
    let outline = [[0, 0], [1, 0], [3, 0], [3, 2], [2, 2], [2, 1], [1, 1], [1, 2], [0, 2]];
    let points = outline.map(|[x, y]| [f64::from(x), 0.0, f64::from(y)]);
    for first in 0..9 {
        let mesh =
            Mesh::new(&points, [(first..first + 9).map(|corner| corner % 9).collect::<Vec<_>>()]).unwrap();
        assert_close(&[mesh.value.graph().areas().unwrap().iter().sum()], &[5.0], 1e-14);
        assert!(mesh.notes[1].to_string().contains("boundary of 9 edges"), "{:?}", mesh.notes);
    }
}

#[test]
fn what_is_no_clean_triangle_gets_a_note() {
    // A quadrilateral with a dent at vertex 4, whose first diagonal runs outside it, and a triangle along one line.
    let points = [
        [9.0, 9.0, 9.0],
        [0.0, 0.0, 0.0],
        [2.0, 3.0, 0.0],
        [4.0, 0.0, 0.0],
        [2.0, 1.0, 0.0],
        [8.0, 0.0, 0.0],
    ];
    let mesh = Mesh::new(&points, [vec![1, 2, 3, 4], vec![1, 3, 5]]).unwrap();
    assert_eq!(mesh.value.graph().nodes().iter().collect::<Vec<_>>(), ["1", "2", "3", "4"]);
    assert_close(&[mesh.value.graph().areas().unwrap().iter().sum()], &[4.0], 1e-14);
    for (note, words) in mesh.notes.iter().zip([
        "cut 1 face",
        "1 triangle without area",
        "2 of the 6 vertices",
        "boundary of 4 edges",
    ]) {
        assert!(note.to_string().contains(words) && !note.is_warning(), "{note}");
    }
    assert_eq!(mesh.notes.len(), 4);

    let apart = [1, 2, 4, 2, 3, 4].map(|vertex| points[vertex]);
    assert!(Mesh::new(&apart, [[0, 1, 2], [3, 4, 5]]).unwrap().notes[1].to_string().contains("cut open"));
}
