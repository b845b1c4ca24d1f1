//! What a bare `state_dict` of PyTorch Geometric can tell, and what it cannot.

use safetensors::Dtype;
use safetensors::tensor::TensorView;

use crate::support::{Folder, Run, folder};

const PREDICT: &str = "predict pyg/edges.csv --features pyg/features.csv --logits --load";

/// Predicts with tensors of these keys and shapes.
fn predict(keys: &[(String, Vec<usize>)], options: &str) -> Run {
    let bytes: Vec<u8> = (0..100).flat_map(|i| (i as f32).sin().to_le_bytes()).collect();
    let views = keys.iter().map(|(key, shape)| {
        let size = 4 * shape.iter().product::<usize>();
        (key, TensorView::new(Dtype::F32, shape.clone(), &bytes[..size]).unwrap())
    });
    let files = fixtures().with("m.safetensors", safetensors::serialize(views, None).unwrap());
    files.run(&format!("{PREDICT} m.safetensors {options}"))
}

fn fixtures() -> Folder {
    folder().with_fixture("pyg")
}

/// The keys of `GCNConv` layers without biases, which have these names and lead through these widths.
fn stack(names: &[&str], widths: &[usize]) -> Vec<(String, Vec<usize>)> {
    names
        .iter()
        .zip(widths.windows(2))
        .map(|(name, ends)| (format!("{name}.lin.weight"), vec![ends[1], ends[0]]))
        .collect()
}

#[test]
fn the_order_comes_from_numbers_and_widths_or_is_asked_for() {
    let numbered = ["conv1", "conv2", "conv3", "conv4"];
    for (names, widths) in [
        (["inp", "middle", "late", "classifier"], [6, 4, 5, 7, 3]),
        (["start", "convs.9", "convs.10", "end"], [6, 4, 4, 4, 3]),
    ] {
        let run = predict(&stack(&names, &widths), "");
        assert_eq!(run.says(&names.join(", ")).ok(), predict(&stack(&numbered, &widths), "").ok());
    }
    predict(&stack(&["inp", "middle", "late", "classifier"], &[6, 4, 4, 4, 3]), "").fails(1, &["rename"]);
    predict(&stack(&["a1", "b1", "a2", "b2"], &[6, 4, 4, 4, 3]), "").fails(1, &["rename"]);
    predict(&stack(&["conv2", "conv1"], &[6, 4, 3]), "").fails(1, &["no plain stack"]);
}

#[test]
fn other_layers_are_refused() {
    for (key, shape) in [("lin.weight", vec![3, 3]), ("conv1.att_src", vec![1, 1, 3]), ("norm.bias", vec![3])]
    {
        let mut keys = stack(&["conv1"], &[6, 3]);
        keys.push((key.into(), shape));
        predict(&keys, "").fails(1, &["not those of a stack"]);
    }
    predict(&stack(&["conv1", "conv2"], &[6, 4, 3]), "--degree 2").fails(1, &["not as a stack"]);
    fixtures().run(&format!("{PREDICT} pyg/chebyshev.safetensors --degree 3")).fails(1, &["the degree 2"]);
}

#[test]
fn what_the_keys_cannot_tell_is_warned_about() {
    let warned = |name: &str, scaling: &str| {
        fixtures().run(&format!("{PREDICT} pyg/{name}.safetensors --quiet --scale-features {scaling}"))
    };
    warned("chebyshev", "none").says("TAGConv").says("normalization").says("ReLU").ok();
    warned("gcn", "rows").says("improved").says("--scale-features pyg").ok();
    predict(&stack(&["conv"], &[6, 3]), "--quiet").says("SGConv without a bias").says("--degree").ok();
}

#[test]
fn normalize_features_subtracts_the_least_entry_and_spares_small_rows() {
    let files = fixtures()
        .with("raw.csv", "-1,0,0,1,2,0\n-1,-1,-0.75,-1,-0.5,-1\n".repeat(6))
        .with("scaled.csv", "0,0.125,0.125,0.25,0.375,0.125\n0,0,0.25,0,0.5,0\n".repeat(6));
    let logits = |features: &str, scaling: &str| {
        let predict = PREDICT.replace("pyg/features.csv", features);
        files.run(&format!("{predict} pyg/gcn.safetensors --scale-features {scaling}")).ok().to_owned()
    };
    assert_eq!(logits("raw.csv", "pyg"), logits("scaled.csv", "none"));
}
