//! The settings' values that are a choice among a few names.

use crate::named::named_enum;

named_enum! {
    /// Which epoch's weights are kept.
    pub enum Select {
        /// The last.
        Last = "last",
        /// The one of lowest validation loss.
        Loss = "loss",
        /// The one of highest validation accuracy. With many labels and for edges it is F1, and for targets the lowest loss.
        Accuracy = "accuracy",
        /// For two classes, the one of the largest area under the ROC curve in validation.
        Auc = "auc",
    }
}

named_enum! {
    /// How a layer's input gets past it.
    pub enum Skip {
        /// It does not.
        None = "none",
        /// It is added to the output, as in ResNet.
        Residual = "residual",
        /// It stays beside the output, for all later layers, as in DenseNet.
        Dense = "dense",
        /// Half of the channels go through residual layers and half past them all, as in CSPNet.
        Partial = "partial",
        /// A learned linear map of it is added to the output, before the activation (Luo et al. 2024). A node's own
        /// features then count apart from its neighbours', however unlike those are.
        Linear = "linear",
    }
}

named_enum! {
    /// How a layer's output is standardised.
    pub enum Norm {
        /// It is not.
        None = "none",
        /// Each channel, over the nodes of a batch.
        Batch = "batch",
        /// Each node, over its channels.
        Layer = "layer",
    }
}

named_enum! {
    /// How the nodes of a graph make its one answer.
    pub enum Readout {
        /// Their sum, which also tells the graph's size.
        Sum = "sum",
        /// Their mean.
        Mean = "mean",
        /// Each channel's largest value.
        Max = "max",
    }
}

named_enum! {
    /// How features are scaled.
    pub enum Scaling {
        /// By rows if they are a bag of words: all counts, and mostly zero. Otherwise by columns.
        Auto = "auto",
        /// Each node's features are divided by the sum of their absolute values.
        Rows = "rows",
        /// What is not 0 becomes 1.
        Binary = "binary",
        /// Each column gets the mean 0 and the standard deviation 1.
        Standard = "standard",
        /// They stay as they are.
        None = "none",
        /// As `Standard`, but a column of 0 and 1 stays as it is, so that a rare 1 does not become huge.
        Columns = "columns",
        /// PyTorch Geometric's `NormalizeFeatures`: the least of all entries is subtracted from each, and then a node's
        /// features are divided by their sum if that is above 1.
        Pyg = "pyg",
    }
}
