//! The one table of parameters. Checks, the parameter pane and the manual all follow from it.

use std::borrow::Cow;

use toml::Value;

use super::domain::Domain;
use super::domain::ValueType::{
    self, Between, Count, Counts, Flag, Names, Numbers, Path, Positive, Share, Text, WordsOnly,
};
use super::figure::Measure;
use super::param::Effect::{self, Live, Report, Restart};
use super::param::{Param, split_variant};
use super::relevance::*;
use super::settings::Settings;
use super::word_values::WordContext;
use crate::error::{Error, Result};
use crate::formula::Formula;
use crate::judge::MOST_FINDINGS;
use crate::methods::ascent::Batches;
use crate::methods::{Family, TreeSettings};
use crate::pipeline::TransformKind;
use crate::synthetic::ModelKind;
use crate::text::{quoted, suggestion};

const fn param(
    key: &'static str,
    effect: Effect,
    (value_type, words): (ValueType, &'static [&'static str]),
    matters: fn(&Settings) -> bool,
    help: &'static str,
) -> Param {
    Param {
        key: Cow::Borrowed(key),
        effect,
        accepts: Domain { words, value_type },
        matters,
        help,
        word_value: None,
    }
}

const MILLION: i64 = 1_000_000;

/// Each row has the key, when a change takes effect, the values it takes, when it matters, and its help.
/// A key that takes both numbers and words also says which number a word stands for.
#[rustfmt::skip]
pub static PARAMS: &[Param] = &[
    param("ascent.eta1", Live, (Positive, &["paper"]), has_ascent,
        "Step size of phase 1. Large steps keep the starts moving until one meets the group. The paper's is sqrt(d) * data.p.")
        .word_means(WordContext::eta1),
    param("ascent.eta2", Live, (Positive, &["auto", "paper"]), has_ascent,
        "Step size of phase 2, which fine-tunes. With auto each start halves its own when it overshoots. The paper's is 0.5.")
        .word_means(WordContext::eta2),
    param("ascent.steps", Live, (Count(1, MILLION), &["paper"]), has_ascent,
        "Steps in each of the two phases. The paper's are 2 * log2(d), rounded up.")
        .word_means(WordContext::ascent_steps),
    param("ascent.starts", Restart, (Count(1, MILLION), &["paper"]), has_ascent,
        "How many starts climb at once. About 10/p of them put some in a group of share p, and paper takes that many.")
        .word_means(WordContext::ascent_starts),
    param("ascent.init", Restart, (WordsOnly, &["samples", "random"]), has_ascent,
        "Start from rows of the data, or from random directions."),
    param("ascent.phi", Live, (ValueType::Index, &["auto"]), has_ascent,
        "The index that is climbed, such as max(0, y - 1)^2; auto is the method's own."),
    param("ascent.psi", Live, (ValueType::Index, &["auto"]), has_ascent,
        "The index that picks the best iterate and start; auto is the method's own."),
    param("ascent.batches", Restart, (WordsOnly, &["full", "resample", "fresh"]), has_ascent,
        "The rows of a gradient: all, drawn with replacement, or unseen so far. Fresh rows are not whitened."),
    param("ascent.batch_size", Restart, (Count(1, 100 * MILLION), &["auto"]), |s| any_method(s, |_, method| method.ascent.batches != Batches::Full),
        "Rows in a batch. Auto is as many as the data has; fresh batches of a file share its rows out evenly.")
        .word_means(WordContext::all_rows),
    param("ascent.psi_batch", Restart, (WordsOnly, &["first", "own"]), |s| any_method(s, |_, method| method.ascent.batches == Batches::Fresh),
        "With fresh batches, psi is measured on the phase's first batch, or on one of its own."),
    param("ascent.shortcuts", Restart, (Flag, &[]), has_ascent,
        "With full batches, send a few starts ahead, merge those that meet and stop those that arrive. With false, every start takes every step."),

    param("auto.effort", Restart, (Between(0.01, 100.0), &[]), |s| any_method(s, |kind, _| kind.family == Family::Auto),
        "Trades time for power. Four times the effort doubles the starts and the steps, and climbs on four times the rows."),
    param("auto.split_nested", Restart, (Flag, &[]), |s| is_cytometry(s) && any_method(s, |kind, _| kind.family == Family::Auto),
        "Cut an unproved finding that holds another down to the rest of its members, as gates divide cells."),

    param("tree.detail", Report, (Between(TreeSettings::MIN_DETAIL, TreeSettings::MAX_DETAIL), &[]), has_tree,
        "Higher gives a finer tree, and lower a coarser one. A split needs a strength of 1 / detail, so above 1 noise may be split too."),
    param("tree.leaves", Report, (Names, &[]), has_tree,
        "Nodes that are not split, such as r01. Node r is the root; a 0 goes below a bound, and a 1 above."),
    param("tree.splits", Report, (Names, &[]), has_tree,
        "Nodes that are split whatever the evidence."),
    param("tree.names", Report, (Names, &[]), has_tree,
        "Names for nodes, such as r01=large. They reach the report and scores.csv."),

    param("truncated.columns", Live, (Count(1, 1000), &["auto"]), has_truncated,
        "How many columns the direction keeps. Auto climbs with 4, 8 and 16, and then keeps those in which the members differ.")
        .word_means(WordContext::truncated_columns),
    param("truncated.steps", Live, (Count(1, MILLION), &[]), has_truncated,
        "The most steps with one number of columns."),
    param("truncated.starts", Restart, (Count(1, 2 * MILLION), &["auto"]), has_truncated,
        "How many ends of columns it starts from, the longest tails first. Auto is both ends of every column, as far as a few seconds allow.")
        .word_means(WordContext::truncated_starts),

    param("cure.eta", Live, (Positive, &["auto"]), |s| has_cure(s) || has_general_cure(s),
        "Step size. With auto, cure follows the curvature; cure-general takes 0.1 for linear, 0.02 for hidden and 0.003 for conv, and less near the end.")
        .word_means(WordContext::cure_eta),
    param("cure.steps", Live, (Count(1, MILLION), &[]), |s| has_cure(s) || has_general_cure(s),
        "The most steps of descent. A step of cure-general is four batches."),
    param("cure.decay", Live, (Between(0.0, 10.0), &["auto"]), has_general_cure,
        "Weight decay, which makes the borders seek wide gaps. Auto is 0.001, or 0.01 for hidden.")
        .word_means(WordContext::cure_decay),
    param("cure.discrepancy", Live, (WordsOnly, &["w1", "mmd"]), has_general_cure,
        "How cure-general measures the distance from its outputs to K point masses."),
    param("cure.map", Restart, (WordsOnly, &["linear", "hidden", "conv"]), has_general_cure,
        "What cure-general learns: flat borders, one hidden layer, or for images a small convolutional network."),
    param("cure.shares", Restart, (Numbers, &[]), has_general_cure,
        "The sizes of cure-general's clusters, in any unit. With none they are equal, but two follow cure.share."),
    param("cure.share", Restart, (Share, &["auto"]), has_cure,
        "The share of the rows on the plus side. Auto tries 0.5 down to 0.1, and keeps the likeliest fit.")
        .word_means(WordContext::cure_share),
    param("cure.polish", Live, (Flag, &[]), has_cure,
        "Afterwards, fit two Gaussians to the scores and improve the direction by them. Needs prepare.whiten."),
    param("cure.loss", Live, (WordsOnly, &["clipped", "plain"]), has_cure,
        "The quartic loss, continued as a line far out so that no row dominates, or plain."),
    param("cure.clip_start", Live, (Between(1.01, 100.0), &[]), has_cure,
        "Where the clipped loss leaves the quartic: a on the slides."),
    param("cure.clip_width", Live, (Between(0.01, 100.0), &[]), has_cure,
        "How much further out it has become a line: b - a."),
    param("cure.descent", Restart, (WordsOnly, &["random", "perturbed"]), has_cure,
        "Descend from random starts, or from 0 with random kicks. From 0 needs a share of 0.41 to 0.59."),
    param("cure.starts", Restart, (Count(1, 100_000), &["auto"]), |s| has_cure(s) || has_general_cure(s),
        "How many starts descend at once. Auto is 48 for each share of cure, and 16 for cure-general.")
        .word_means(WordContext::cure_starts),
    param("cure.intercept", Restart, (Flag, &[]), has_cure,
        "Fit an intercept. False is vanilla CURE, for balanced clusters."),
    param("cure.clusters", Restart, (Count(2, 200), &[]), |s| any_method(s, |kind, _| kind.takes_cluster_count()),
        "How many clusters every clustering method but tree makes. Cure itself makes only two."),

    param("spectral.steps", Live, (Count(1, 1000), &[]), has_spectral,
        "The most steps that maxskew and davis-diaz-wang take in each stage of a direction."),
    param("spectral.tolerance", Live, (Share, &[]), has_spectral,
        "A stage is over once a step, or an eigenvector's residual, is this small."),

    param("baselines.iterations", Live, (Count(1, MILLION), &[]), has_iterative_baseline,
        "The most steps of k-means, of fastica, and of the search for a kernel's eigenvectors."),
    param("baselines.tolerance", Live, (Share, &[]), has_iterative_baseline,
        "They stop at a change this small, measured as scikit-learn does."),
    param("baselines.restarts", Restart, (Count(1, 1000), &[]), |s| any_method(s, |kind, _| matches!(kind.family, Family::Clusters(_))),
        "How many times k-means is seeded. The lowest inertia wins."),
    param("baselines.whiten", Restart, (Flag, &[]), |s| any_method(s, |kind, _| matches!(kind.family, Family::Clusters(_) | Family::Pca)),
        "Whiten the rows for pca, kmeans, pca-kmeans and spectral-kernel too. Their users seldom do."),
    param("baselines.bandwidth", Restart, (Between(0.01, 100.0), &[]), has_kernel,
        "The width of the Gaussian kernel, as a multiple of each row's distance to its 7th neighbour."),
    param("baselines.landmarks", Restart, (Count(10, 100_000), &[]), has_kernel,
        "Above this many rows, spectral-kernel works from a sample of this size. Memory grows as its square."),

    param("findings.count", Report, (Count(1, MOST_FINDINGS as i64), &[]), always,
        "The most findings that each method reports. It is 10 by default if auto searches a file, except in a sweep."),
    param("findings.distinct", Report, (Flag, &[]), always,
        "No two findings have nearly the same score or, with auto, members. False gives the best starts, repeats included."),
    param("findings.test", Report, (Flag, &[]), always,
        "Give each finding a verdict and a p-value. Untested findings all have members, even those that are noise."),

    param("prepare.center", Restart, (Flag, &[]), has_optional_whitening,
        "Subtract each column's mean."),
    param("prepare.scale", Restart, (WordsOnly, &["auto", "columns", "common", "none"]), always,
        "Give each column unit variance, or all of them one unit. Auto is common for images, else columns."),
    param("prepare.whiten", Restart, (Flag, &[]), has_optional_whitening,
        "Give every direction unit variance, which lets the search succeed on far fewer rows."),
    param("prepare.rank", Restart, (Count(1, MILLION), &["auto", "full"]), uses_components,
        "How many principal components are searched. Auto keeps all while there are two rows for each.")
        .word_means(WordContext::searched_rank),

    param("seed", Restart, (Count(0, i64::MAX), &[]), always,
        "Fixes the synthetic rows, the sample, the starts and the batches."),
    param("methods", Report, (ValueType::Methods, &[]), always,
        "The rows of the comparison table. If none are named, the dashboard, and `run` on synthetic data, add the five indices."),
    param("bounds", Report, (ValueType::Bounds, &[]), unlisted,
        "Bounds that were moved by key: a method, a finding from 1, and its lower and upper."),
    param("stop_at", Restart, (Count(0, i64::MAX), &["end"]), unlisted,
        "The step at which `run` stops and the dashboard pauses. A save made mid-run sets it."),

    param("data.path", Restart, (Path, &[]), reads_file,
        "The data file, relative to the preset; - is standard input."),
    param("data.more_paths", Restart, (ValueType::Paths, &[]), |s| !s.data.more_paths.is_empty(),
        "Further FCS files, or folders of them, to search together with data.path. The column `file` names each row's file."),
    param("data.meta", Restart, (Path, &[]), |s| s.data.embedding || !s.data.meta.is_empty(),
        "A table with one row for each row of the data, whose columns are carried along."),
    param("data.label", Restart, (Text, &[]), reads_file,
        "The column of labels. Labels colour and score; no search sees them."),
    param("data.label_file", Restart, (Path, &[]), reads_file,
        "A text, NPY or IDX file with one label for each row."),
    param("data.label_names", Restart, (Names, &[]), reads_file,
        "Names for the labels 0, 1, 2 and so on."),
    param("data.id", Restart, (Names, &[]), reads_file,
        "Columns that name the rows. They are carried along, not searched."),
    param("data.columns", Restart, (Names, &[]), reads_file,
        "Search only these columns, with the wildcards ? and *. A name in full is searched whatever it holds, even categories."),
    param("data.exclude", Restart, (Names, &[]), reads_file,
        "Columns to keep out of the search, with the wildcards ? and *."),
    param("data.channels", Restart, (WordsOnly, &["all", "markers"]), is_cytometry,
        "With markers, a cytometer's scatter and pulse widths are carried along, unless data.columns names them."),
    param("data.compensate", Restart, (Flag, &[]), is_cytometry,
        "Apply an FCS file's spillover matrix."),
    param("data.embedding", Restart, (Flag, &[]), |s| s.data.embedding,
        "Search only the embedding, such as a Parquet column of lists, and describe findings by their texts."),
    param("data.text", Restart, (Text, &[]), |s| s.data.embedding || !s.data.text.is_empty(),
        "The column of texts of which the rows are embeddings. By default it is the one with the longest phrases."),
    param("data.where", Restart, (Names, &[]), reads_file,
        "Search only the rows that meet all of these, such as site=A|B or age>=40."),
    param("data.adjust", Restart, (Text, &[]), reads_file,
        "The column of batches. Each batch is centred on its own mean."),
    param("data.given", Restart, (Names, &[]), reads_file,
        "Search only what these columns, of numbers or categories, do not explain."),
    param("data.counts", Restart, (Flag, &["auto"]), reads_file,
        "Whether the rows are cells and the columns counts of genes, to be normalised. Auto says so of counts in h5ad, 10x, mtx and sparse npz files."),
    param("data.genes", Restart, (Count(1, MILLION), &[]), may_read_counts,
        "How many of the most variable genes, or columns of any sparse matrix, are searched."),
    param("data.min_counts", Restart, (Count(0, 1000 * MILLION), &[]), may_read_counts,
        "A cell with fewer counts is left out, as one with none always is."),
    param("data.transform", Restart, (WordsOnly, &["none", "asinh", "log", "log1p", "rank"]), reads_file,
        "For skewed measurements. Rank gives each column a Gaussian shape."),
    param("data.transform_columns", Restart, (Names, &[]), |s| s.data.transform != TransformKind::None,
        "The columns that are transformed, with the wildcards ? and *."),
    param("data.cofactor", Restart, (Positive, &["auto"]), |s| s.data.transform == TransformKind::Asinh,
        "The c of asinh(x / c): about 5 for mass cytometry, and 150 for flow. Auto suits the instrument.")
        .word_means(WordContext::cofactor),
    param("data.missing", Restart, (WordsOnly, &["auto", "drop", "impute"]), reads_file,
        "Drop a row with a missing value, or fill it from the other columns. Auto drops, unless that loses over a tenth of the rows."),
    param("data.sentinels", Restart, (Names, &[]), reads_file,
        "Numbers that stand for a missing value: auto finds codes such as -9999, age=99 names one, and none keeps all."),
    param("data.like", Restart, (Names, &[]), |s| reads_file(s) || !s.data.like.is_empty(),
        "Ids or row numbers of some known members. The first finding of auto and of the indices starts from them."),
    param("data.dig", Restart, (ValueType::Digs, &[]), unlisted,
        "Steps further into earlier findings, as the dashboard's keys write them."),
    param("data.classes", Restart, (Names, &[]), reads_file,
        "Keep only the rows with these labels."),
    param("data.sample", Restart, (Counts, &["all"]), reads_file,
        "Search a seeded sample of this many rows; a list gives a count for each of data.classes.")
        .word_means(WordContext::all_rows),
    param("data.memory_gb", Restart, (Between(0.001, 1e6), &["auto"]), reads_file,
        "The memory allowed, in GB; auto is the machine's. A larger file is searched by a sample, and streamed to score every row.")
        .word_means(WordContext::machine_gigabytes),
    param("data.key", Restart, (Text, &[]), reads_file,
        "Which table of several: a sheet of xlsx, an array of NPZ, a layer or obsm entry of h5ad, a 10x feature type, or a file in a zip."),
    param("data.transpose", Restart, (Flag, &[]), reads_file,
        "Whether the samples are in the file's columns."),
    param("data.header", Restart, (Flag, &["auto"]), reads_file,
        "Whether the table's first line holds the columns' names."),
    param("data.skip", Restart, (Count(0, MILLION), &["auto"]), reads_file,
        "How many lines stand above the table, blank ones not counted.")
        .word_means(WordContext::skipped_lines),
    param("data.skip_below", Restart, (Count(0, MILLION), &["auto"]), reads_file,
        "How many lines of units or descriptions stand between the header and the rows.")
        .word_means(WordContext::skipped_lines),
    param("data.non_rows", Restart, (WordsOnly, &["skip", "keep"]), reads_file,
        "Skip the lines that look like units, repeated headers, totals or footers, or keep them as rows."),
    param("data.quotes", Restart, (Flag, &["auto"]), reads_file,
        "Whether quotes enclose cells. With false they are ordinary characters, such as ditto marks."),
    param("data.delimiter", Restart, (WordsOnly, &["auto", "comma", "semicolon", "tab", "pipe", "space"]), reads_file,
        "What parts the cells of a text file."),
    param("data.decimal", Restart, (WordsOnly, &["auto", "point", "comma"]), reads_file,
        "The decimal mark. The other one then separates thousands."),
    param("data.encoding", Restart, (Text, &[]), reads_file,
        "Of a text file, such as windows-1252. A byte-order mark overrules it."),
    param("data.missing_words", Restart, (Names, &[]), reads_file,
        "Further spellings of a missing value, such as -999 or ND."),

    param("data.model", Restart,
        (WordsOnly, &["imbalanced", "bernoulli-rademacher", "bernoulli-gaussian", "discrete", "gaussian", "stretched", "few-columns"]), is_synthetic,
        "The synthetic model, where there is no file."),
    param("data.rows", Restart, (Count(3, 10_000 * MILLION), &[]), is_synthetic,
        "Rows to draw."),
    param("data.dims", Restart, (Count(1, MILLION), &[]), is_synthetic,
        "Columns to draw."),
    param("data.p", Restart, (Share, &[]), always,
        "The hidden group's share of the rows. For a file, only the paper's step size and number of starts read it."),
    param("data.noise", Restart, (Between(0.0, 1.0), &[]), has_dense_signal,
        "The standard deviation of Gaussian noise mixed into the planted signal."),
    param("data.stretch", Restart, (Between(1.0, 1e6), &[]), has_dense_signal,
        "Pass the rows through a random linear map of this condition number."),
    param("data.values", Restart, (Numbers, &[]), |s| is_model(s, ModelKind::Discrete),
        "The values of the discrete model's signal, before it is standardised."),
    param("data.probabilities", Restart, (Numbers, &[]), |s| is_model(s, ModelKind::Discrete),
        "The probability of each of data.values."),
    param("data.separation", Restart, (Between(0.01, 1000.0), &[]), |s| is_model(s, ModelKind::Stretched),
        "Standard deviations from the midpoint to each stretched cluster's centre."),
    param("data.spread", Restart, (Between(1.0, 1e4), &[]), |s| is_model(s, ModelKind::Stretched),
        "The largest standard deviation across the line between the stretched clusters; along it, it is 1."),
    param("data.tails", Restart, (WordsOnly, &["gaussian", "mixture"]), |s| is_model(s, ModelKind::Stretched),
        "Stretched clusters are Gaussian, or an even mixture of Gaussians of variance 0.5 and 1.5."),
    param("data.group_columns", Restart, (Count(1, MILLION), &[]), |s| is_model(s, ModelKind::FewColumns),
        "How many columns the group of few-columns is shifted in."),
    param("data.shift", Restart, (Between(0.0, 1000.0), &[]), |s| is_model(s, ModelKind::FewColumns),
        "How far, in a column's own standard deviations. With 0 there is nothing to find."),
    param("data.factors", Restart, (Count(0, 1000), &[]), |s| is_model(s, ModelKind::FewColumns),
        "How many common factors are added to the columns, each with standard Gaussian loadings."),
    param("data.shape", Restart, (WordsOnly, &["gaussian", "heavy", "skewed"]), |s| is_model(s, ModelKind::FewColumns),
        "The columns' own shape: Gaussian, Student's t with 5 degrees of freedom, or exp(z/2)."),

    param("figure.measure", Report, (WordsOnly, &Measure::WORDS), unlisted,
        "What a sweep shows and prints. Auto is the first of these that the data allow."),
    param("figure.curves", Report, (Flag, &[]), unlisted,
        "Show a sweep of several keys as curves, and not as heat maps."),
    param("figure.level", Report, (Share, &[]), unlisted,
        "The mean overlap, or share detected, that marks a sweep's transition."),
    param("figure.degree", Report, (Count(2, 100), &[]), unlisted,
        "The degree D of a sweep's low-degree contour."),

    param("export.escape", Report, (Flag, &[]), always,
        "In scores.csv, put an apostrophe before text that a spreadsheet would run as a formula."),
];

static VARIANT_METHOD: Param = param(
    "method",
    Restart,
    (ValueType::Method, &[]),
    always,
    "The method that this is a variant of.",
);

impl Param {
    /// Looks up a dotted key, which may also be a constant's or a variant's.
    pub fn of(key: &str) -> Result<Self> {
        let Some((variant, inner_key)) = split_variant(key) else {
            return Self::find(key, PARAMS.iter());
        };
        check_variant_name(variant)?;
        let known = PARAMS.iter().filter(|param| param.is_method_key()).chain([&VARIANT_METHOD]);
        Self::find(inner_key, known).map_err(|error| error.at(format!("variant.{variant}")))
    }

    fn find(key: &str, known: impl Iterator<Item = &'static Self> + Clone) -> Result<Self> {
        if let Some(name) = key.strip_prefix("constants.") {
            if !Formula::is_free(name) {
                return Err(Error::input(format!(
                    "{} cannot name a constant: use a word that is not y, pi or a function",
                    quoted(name)
                )));
            }
            return Ok(Self::constant(name));
        }
        if let Some(param) = known.clone().find(|param| param.key == key) {
            return Ok(param.clone());
        }
        let nearest = suggestion(key, known.map(|param| &param.key));
        Err(Error::input(format!("unknown key {}{nearest}", quoted(key))))
    }

    /// The key `constants.NAME`. The user chooses the names, so the table cannot list them.
    pub fn constant(name: &str) -> Self {
        let help = "A constant of the formula in ascent.phi or ascent.psi.";
        Self {
            key: format!("constants.{name}").into(),
            ..param("", Live, (ValueType::Number, &[]), has_ascent, help)
        }
    }

    /// Whether `key` is a formula's constant. No other key takes any number at all.
    pub fn is_constant(key: &str) -> bool {
        Self::of(key).is_ok_and(|param| param.accepts.value_type == ValueType::Number)
    }
}

/// A variant's name becomes part of the names of files and columns.
fn check_variant_name(name: &str) -> Result<()> {
    const LONGEST: usize = 40;
    let is_allowed = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    if name.is_empty() || name.len() > LONGEST || !name.chars().all(is_allowed) {
        return Err(Error::input(format!(
            "{} cannot name a variant: use up to {LONGEST} letters, digits, - and _",
            quoted(name)
        )));
    }
    Ok(())
}

/// Converts a value to the type that `key` stores, or says why it is not allowed. A path is made
/// absolute from `folder`.
pub fn check_value(key: &str, value: Value, folder: &std::path::Path) -> Result<Value> {
    Param::of(key)?.accepts.check(value, folder).map_err(|error| error.at(key))
}
