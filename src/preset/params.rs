//! The one table of parameters. Checks, the parameter pane and the manual all follow from it.

use std::borrow::Cow;

use toml::Value;

use super::accepts::{Accepts, Form};
use super::{Measure, Settings};
use crate::error::{Error, Result};
use crate::formula::Formula;
use crate::judge::MOST_FINDINGS;
use crate::methods::ascent::Batches;
use crate::methods::{Family, Features, Kind, MethodSettings};
use crate::pipeline::TransformKind;
use crate::synthetic::{ModelKind, SyntheticSettings};
use crate::text::{quoted, suggestion};
use Effect::{Live, Report, Restart};
use Form::{Between, Count, Counts, Flag, Names, Numbers, Path, Positive, Share, Text, WordsOnly};

#[derive(Clone)]
pub struct Param {
    pub key: Cow<'static, str>,
    pub effect: Effect,
    pub accepts: Accepts,
    /// Whether it bears on a run with these settings.
    pub matters: fn(&Settings) -> bool,
    pub help: &'static str,
}

/// When a new value takes effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// At the next step.
    Live,
    /// At once: it changes what is reported, not how a search goes.
    Report,
    Restart,
}

const fn param(
    key: &'static str,
    effect: Effect,
    (form, words): (Form, &'static [&'static str]),
    matters: fn(&Settings) -> bool,
    help: &'static str,
) -> Param {
    Param { key: Cow::Borrowed(key), effect, accepts: Accepts { words, form }, matters, help }
}

const MILLION: i64 = 1_000_000;

#[rustfmt::skip]
pub static PARAMS: &[Param] = &[
    param("ascent.eta1", Live, (Positive, &["paper"]), ascends,
        "Step size of phase 1. Large steps keep the starts moving until one meets the group. The paper's is sqrt(d) * data.p."),
    param("ascent.eta2", Live, (Positive, &["auto", "paper"]), ascends,
        "Step size of phase 2, which fine-tunes. With auto each start halves its own when it overshoots. The paper's is 0.5."),
    param("ascent.steps", Live, (Count(1, MILLION), &["paper"]), ascends,
        "Steps in each of the two phases. The paper's are 2 * log2(d), rounded up."),
    param("ascent.starts", Restart, (Count(1, MILLION), &["paper"]), ascends,
        "How many starts climb at once. About 10/p of them put some in a group of share p, and paper takes that many."),
    param("ascent.init", Restart, (WordsOnly, &["samples", "random"]), ascends,
        "Start from rows of the data, or from random directions."),
    param("ascent.phi", Live, (Form::Index, &["auto"]), ascends,
        "The index that is climbed, such as max(0, y - 1)^2; auto is the method's own."),
    param("ascent.psi", Live, (Form::Index, &["auto"]), ascends,
        "The index that picks the best iterate and start; auto is the method's own."),
    param("ascent.batches", Restart, (WordsOnly, &["full", "resample", "fresh"]), ascends,
        "The rows of a gradient: all, drawn with replacement, or unseen so far. Fresh rows are not whitened."),
    param("ascent.batch_size", Restart, (Count(1, 100 * MILLION), &["auto"]), |s| any(s, |_, own| own.ascent.batches != Batches::Full),
        "Rows in a batch. Auto is as many as the data has; fresh batches of a file share its rows out evenly."),
    param("ascent.psi_batch", Restart, (WordsOnly, &["first", "own"]), |s| any(s, |_, own| own.ascent.batches == Batches::Fresh),
        "With fresh batches, psi is measured on the phase's first batch, or on one of its own."),
    param("ascent.shortcuts", Restart, (Flag, &[]), ascends,
        "With full batches, send a few starts ahead, merge those that meet and stop those that arrive. With false, every start takes every step."),

    param("auto.effort", Restart, (Between(0.01, 100.0), &[]), |s| any(s, |kind, _| kind.family == Family::Auto),
        "Trades time for power. Four times the effort doubles the starts and the steps, and climbs on four times the rows."),

    param("cure.eta", Live, (Positive, &["auto"]), |s| cures(s) || learns(s),
        "Step size. With auto, cure follows the curvature; cure-general takes 0.1 for linear, 0.02 for hidden and 0.003 for conv, and less near the end."),
    param("cure.steps", Live, (Count(1, MILLION), &[]), |s| cures(s) || learns(s),
        "The most steps of descent. A step of cure-general is four batches."),
    param("cure.decay", Live, (Between(0.0, 10.0), &["auto"]), learns,
        "Weight decay, which makes the borders seek wide gaps. Auto is 0.001, or 0.01 for hidden."),
    param("cure.discrepancy", Live, (WordsOnly, &["w1", "mmd"]), learns,
        "How cure-general measures the distance from its outputs to K point masses."),
    param("cure.map", Restart, (WordsOnly, &["linear", "hidden", "conv"]), learns,
        "What cure-general learns: flat borders, one hidden layer, or for images a small convolutional network."),
    param("cure.shares", Restart, (Numbers, &[]), learns,
        "The sizes of cure-general's clusters, in any unit. With none they are equal, but two follow cure.share."),
    param("cure.share", Restart, (Share, &["auto"]), cures,
        "The share of the rows on the plus side. Auto tries 0.5 down to 0.1, and keeps the likeliest fit."),
    param("cure.polish", Live, (Flag, &[]), cures,
        "Afterwards, fit two Gaussians to the scores and improve the direction by them. Needs prepare.whiten."),
    param("cure.loss", Live, (WordsOnly, &["clipped", "plain"]), cures,
        "The quartic loss, continued as a line far out so that no row dominates, or plain."),
    param("cure.clip_start", Live, (Between(1.01, 100.0), &[]), cures,
        "Where the clipped loss leaves the quartic: a on the slides."),
    param("cure.clip_width", Live, (Between(0.01, 100.0), &[]), cures,
        "How much further out it has become a line: b - a."),
    param("cure.descent", Restart, (WordsOnly, &["random", "perturbed"]), cures,
        "Descend from random starts, or from 0 with random kicks. From 0 needs a share of 0.41 to 0.59."),
    param("cure.starts", Restart, (Count(1, 100_000), &["auto"]), |s| cures(s) || learns(s),
        "How many starts descend at once. Auto is 48 for each share of cure, and 16 for cure-general."),
    param("cure.intercept", Restart, (Flag, &[]), cures,
        "Fit an intercept. False is vanilla CURE, for balanced clusters."),
    param("cure.clusters", Restart, (Count(2, 200), &[]), |s| any(s, |kind, _| kind.clusters()),
        "How many clusters every clustering method makes. Cure itself makes only two."),

    param("spectral.steps", Live, (Count(1, 1000), &[]), is_spectral,
        "The most steps that maxskew and davis-diaz-wang take in each stage of a direction."),
    param("spectral.tolerance", Live, (Share, &[]), is_spectral,
        "A stage is over once a step, or an eigenvector's residual, is this small."),

    param("baselines.iterations", Live, (Count(1, MILLION), &[]), iterates,
        "The most steps of k-means, of fastica, and of the search for a kernel's eigenvectors."),
    param("baselines.tolerance", Live, (Share, &[]), iterates,
        "They stop at a change this small, measured as scikit-learn does."),
    param("baselines.restarts", Restart, (Count(1, 1000), &[]), |s| any(s, |kind, _| matches!(kind.family, Family::Clusters(_))),
        "How many times k-means is seeded. The lowest inertia wins."),
    param("baselines.whiten", Restart, (Flag, &[]), |s| any(s, |kind, _| matches!(kind.family, Family::Clusters(_) | Family::Pca)),
        "Whiten the rows for pca, kmeans, pca-kmeans and spectral-kernel too. Their users seldom do."),
    param("baselines.bandwidth", Restart, (Between(0.01, 100.0), &[]), has_kernel,
        "The width of the Gaussian kernel, as a multiple of each row's distance to its 7th neighbour."),
    param("baselines.landmarks", Restart, (Count(10, 100_000), &[]), has_kernel,
        "Above this many rows, spectral-kernel works from a sample of this size. Memory grows as its square."),

    param("findings.count", Report, (Count(1, MOST_FINDINGS as i64), &[]), always,
        "How many findings each method reports, where the data allow."),
    param("findings.distinct", Report, (Flag, &[]), always,
        "No two findings' scores correlate beyond 0.95. False gives the best starts, repeats included."),
    param("findings.test", Report, (Flag, &[]), always,
        "Give each finding a verdict and a p-value. Untested findings all have members, even those that are noise."),

    param("prepare.center", Restart, (Flag, &[]), chooses_rows,
        "Subtract each column's mean."),
    param("prepare.scale", Restart, (WordsOnly, &["auto", "columns", "common", "none"]), always,
        "Give each column unit variance, or all of them one unit. Auto is common for images, else columns."),
    param("prepare.whiten", Restart, (Flag, &[]), chooses_rows,
        "Give every direction unit variance, which lets the search succeed on far fewer rows."),
    param("prepare.rank", Restart, (Count(1, MILLION), &["auto", "full"]), has_rank,
        "How many principal components are searched. Auto keeps all while there are two rows for each."),

    param("seed", Restart, (Count(0, i64::MAX), &[]), always,
        "Fixes the synthetic rows, the sample, the starts and the batches."),
    param("methods", Report, (Form::Methods, &[]), always,
        "The rows of the comparison table. If none are named, the dashboard, and `run` on synthetic data, add the five indices."),
    param("bounds", Report, (Form::Bounds, &[]), |_| false,
        "Bounds that were moved by key: a method, a finding from 1, and its lower and upper."),
    param("stop_at", Restart, (Count(0, i64::MAX), &["end"]), |_| false,
        "The step at which `run` stops and the dashboard pauses. A save made mid-run sets it."),

    param("data.path", Restart, (Path, &[]), on_file,
        "The data file, relative to the preset; - is standard input."),
    param("data.label", Restart, (Text, &[]), on_file,
        "The column of labels. Labels colour and score; no search sees them."),
    param("data.label_file", Restart, (Path, &[]), on_file,
        "A text, NPY or IDX file with one label for each row."),
    param("data.label_names", Restart, (Names, &[]), on_file,
        "Names for the labels 0, 1, 2 and so on."),
    param("data.id", Restart, (Names, &[]), on_file,
        "Columns that name the rows. They are carried along, not searched."),
    param("data.columns", Restart, (Names, &[]), on_file,
        "Search only these columns, with the wildcards ? and *. A name in full is searched whatever it looks like."),
    param("data.exclude", Restart, (Names, &[]), on_file,
        "Columns to keep out of the search, with the wildcards ? and *."),
    param("data.where", Restart, (Names, &[]), on_file,
        "Search only the rows that meet all of these, such as site=A|B or age>=40."),
    param("data.adjust", Restart, (Text, &[]), on_file,
        "The column of batches. Each batch is centred on its own mean."),
    param("data.transform", Restart, (WordsOnly, &["none", "asinh", "log", "log1p", "rank"]), on_file,
        "For skewed measurements. Rank gives each column a Gaussian shape."),
    param("data.transform_columns", Restart, (Names, &[]), |s| s.data.transform != TransformKind::None,
        "The columns that are transformed, with the wildcards ? and *."),
    param("data.cofactor", Restart, (Positive, &[]), |s| s.data.transform == TransformKind::Asinh,
        "The c of asinh(x / c): about 5 for mass cytometry, and 150 for flow."),
    param("data.missing", Restart, (WordsOnly, &["auto", "drop", "impute"]), on_file,
        "Drop a row with a missing value, or put in the median. Auto drops, unless that loses over a tenth of the rows."),
    param("data.like", Restart, (Names, &[]), |s| on_file(s) || !s.data.like.is_empty(),
        "Ids or row numbers of some known members. The first finding of auto and of the indices starts from them."),
    param("data.dig", Restart, (Form::Digs, &[]), |_| false,
        "Steps further into earlier findings, as the dashboard's keys write them."),
    param("data.classes", Restart, (Names, &[]), on_file,
        "Keep only the rows with these labels."),
    param("data.sample", Restart, (Counts, &["all"]), on_file,
        "Search a seeded sample of this many rows; a list gives a count for each of data.classes."),
    param("data.memory_gb", Restart, (Between(0.001, 1e6), &["auto"]), on_file,
        "The memory allowed, in GB; auto is the machine's. A larger file is searched by a sample, and streamed to score every row."),
    param("data.key", Restart, (Text, &[]), on_file,
        "The sheet of an xlsx file, or the array of an NPZ file."),
    param("data.transpose", Restart, (Flag, &[]), on_file,
        "Whether the samples are in the file's columns."),
    param("data.header", Restart, (Flag, &["auto"]), on_file,
        "Whether the table's first line holds the columns' names."),
    param("data.skip", Restart, (Count(0, MILLION), &["auto"]), on_file,
        "How many lines stand above the table, blank ones not counted."),
    param("data.delimiter", Restart, (WordsOnly, &["auto", "comma", "semicolon", "tab", "pipe", "space"]), on_file,
        "What parts the cells of a text file."),
    param("data.decimal", Restart, (WordsOnly, &["auto", "point", "comma"]), on_file,
        "The decimal mark. The other one then separates thousands."),
    param("data.encoding", Restart, (Text, &[]), on_file,
        "Of a text file, such as windows-1252. A byte-order mark overrules it."),
    param("data.missing_words", Restart, (Names, &[]), on_file,
        "Further spellings of a missing value, such as -999 or ND."),

    param("data.model", Restart,
        (WordsOnly, &["imbalanced", "bernoulli-rademacher", "bernoulli-gaussian", "discrete", "gaussian", "stretched"]), on_model,
        "The synthetic model, where there is no file."),
    param("data.rows", Restart, (Count(3, 10_000 * MILLION), &[]), on_model,
        "Rows to draw."),
    param("data.dims", Restart, (Count(1, MILLION), &[]), on_model,
        "Columns to draw."),
    param("data.p", Restart, (Share, &[]), always,
        "The hidden group's share of the rows. For a file, only the paper's step size and number of starts read it."),
    param("data.noise", Restart, (Between(0.0, 1.0), &[]), on_model,
        "The standard deviation of Gaussian noise mixed into the planted signal."),
    param("data.stretch", Restart, (Between(1.0, 1e6), &[]), on_model,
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

    param("figure.measure", Report, (WordsOnly, &Measure::WORDS), |_| false,
        "What a sweep shows and prints. Auto is the first of these that the data allow."),
    param("figure.curves", Report, (Flag, &[]), |_| false,
        "Show a sweep of several keys as curves, and not as heat maps."),
    param("figure.level", Report, (Share, &[]), |_| false,
        "The mean overlap, or share detected, that marks a sweep's transition."),
    param("figure.degree", Report, (Count(2, 100), &[]), |_| false,
        "The degree D of a sweep's low-degree contour."),

    param("export.escape", Report, (Flag, &[]), always,
        "In scores.csv, put an apostrophe before text that a spreadsheet would run as a formula."),
];

static VARIANT_METHOD: Param =
    param("method", Restart, (Form::Method, &[]), always, "The method that this is a variant of.");

fn always(_: &Settings) -> bool {
    true
}

fn on_file(settings: &Settings) -> bool {
    !on_model(settings)
}

fn on_model(settings: &Settings) -> bool {
    settings.data.path.is_empty()
}

fn is_model(settings: &Settings, model: ModelKind) -> bool {
    on_model(settings) && settings.data.synthetic.model == model
}

/// Whether `holds` is true of any method in the table.
fn any(settings: &Settings, holds: fn(Kind, &MethodSettings) -> bool) -> bool {
    settings
        .methods
        .iter()
        .flat_map(|name| settings.method(name))
        .any(|(kind, own)| holds(kind, &own))
}

fn ascends(settings: &Settings) -> bool {
    any(settings, |kind, _| matches!(kind.family, Family::Ascent { .. }))
}

/// The other methods are defined on centred rows, whitened or not.
fn chooses_rows(settings: &Settings) -> bool {
    ascends(settings) || cures(settings)
}

fn has_rank(settings: &Settings) -> bool {
    any(settings, |kind, own| {
        own.baselines.whiten || !matches!(kind.family, Family::Pca | Family::Clusters(_))
    })
}

fn is_spectral(settings: &Settings) -> bool {
    any(settings, |kind, _| matches!(kind.family, Family::Spectral(_)))
}

fn cures(settings: &Settings) -> bool {
    any(settings, |kind, _| kind.family == Family::Cure)
}

fn learns(settings: &Settings) -> bool {
    any(settings, |kind, _| kind.family == Family::General)
}

fn iterates(settings: &Settings) -> bool {
    any(settings, |kind, _| matches!(kind.family, Family::Clusters(_) | Family::FastIca))
}

fn has_kernel(settings: &Settings) -> bool {
    any(settings, |kind, _| kind.family == Family::Clusters(Features::Kernel))
}

/// `variant.NAME.KEY` as its name and key.
pub fn split_variant(key: &str) -> Option<(&str, &str)> {
    key.strip_prefix("variant.")?.split_once('.')
}

impl Param {
    /// The parameter behind a dotted key, which may be a variant's.
    pub fn of(key: &str) -> Result<Self> {
        let Some((name, own_key)) = split_variant(key) else {
            return Self::among(key, PARAMS.iter());
        };
        if name.is_empty()
            || name.len() > 40
            || !name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
        {
            return Err(Error::input(format!(
                "{} cannot name a variant: use up to 40 letters, digits, - and _",
                quoted(name)
            )));
        }
        let known = PARAMS.iter().filter(|param| param.is_of_a_method()).chain([&VARIANT_METHOD]);
        Self::among(own_key, known).map_err(|error| error.at(format!("variant.{name}")))
    }

    fn among(key: &str, known: impl Iterator<Item = &'static Self> + Clone) -> Result<Self> {
        match key.strip_prefix("constants.") {
            Some(name) if Formula::is_free(name) => Ok(Self::constant(name)),
            Some(name) => Err(Error::input(format!(
                "{} cannot name a constant: use a word that is not y, pi or a function",
                quoted(name)
            ))),
            None => known.clone().find(|param| param.key == key).cloned().ok_or_else(|| {
                let nearest = suggestion(key, known.map(|param| &param.key));
                Error::input(format!("unknown key {}{nearest}", quoted(key)))
            }),
        }
    }

    pub fn constant(name: &str) -> Self {
        let help = "A constant of the formula in ascent.phi or ascent.psi.";
        Self {
            key: format!("constants.{name}").into(),
            ..param("", Live, (Form::Number, &[]), ascends, help)
        }
    }

    pub fn is_constant(key: &str) -> bool {
        Self::of(key).is_ok_and(|param| param.accepts.form == Form::Number)
    }

    pub fn is_of_a_model(key: &str) -> bool {
        key.strip_prefix("data.").is_some_and(|own| SyntheticSettings::KEYS.contains(&own))
    }

    /// Whether a variant can have a value of its own.
    pub fn is_of_a_method(&self) -> bool {
        self.key
            .split_once('.')
            .is_some_and(|(table, _)| !["data", "export", "figure"].contains(&table))
    }

    pub fn read(&self, text: &str) -> Value {
        self.accepts.read(text)
    }
}
