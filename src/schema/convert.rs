//! From the typed model to the released structs, and back.
//!
//! A later version may add verdicts and reasons for stopping without raising the `format`, since
//! they change no score. So a name that is unknown here is no error: a finding with an unknown
//! verdict is read as untested, and a method with an unknown stop as having reached its step limit.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::report::{COMPENSATE_KEY, Clustering, Finding, MethodReport, Reading, Report};
use crate::error::{Error, Result};
use crate::model::{
    self, Bounds, ClusterRule, Clusters, Direction, LabelAgreement, LinearScore, MethodResult,
    MethodState, Metrics, Origin, Stop, TestResult,
};
use crate::names::{from_name, name_of};
use crate::pipeline::{Coding, Imputer, InputSummary, Pipeline};
use crate::result::RunResult;

/// The `kind` of every finding.
const DIRECTION: &str = "direction";
/// The name of the index marks a finding that started from the user's examples.
const INDEX_OF_EXAMPLES: &str = "like";

// The keys of `metrics`.
const OVERLAP: &str = "overlap";
const GAIN: &str = "information_gain";
const ERROR: &str = "clustering_error";
const NMI: &str = "nmi";

fn metric_map<const N: usize>(metrics: [(&str, Option<f64>); N]) -> BTreeMap<String, f64> {
    metrics.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect()
}

impl Report {
    pub(crate) fn of(result: &RunResult) -> Self {
        let RunResult { input, pipeline, .. } = result;
        let drops_columns = pipeline.inputs() != pipeline.outputs();
        let (format, imputed, imputer) = match pipeline.imputer().cloned() {
            None => (Self::FIRST_FORMAT, None, None),
            Some(Imputer::Medians(medians)) => (Self::FIRST_FORMAT, Some(medians), None),
            Some(Imputer::Conditional(model)) => (Self::FORMAT_WITH_IMPUTER, None, Some(model)),
        };
        let coding = pipeline.coding();
        let is_coded = !coding.is_empty() || pipeline.given_inputs().next().is_some();
        let format = if is_coded { Self::FORMAT_WITH_CODING } else { format };
        let has_recipe = pipeline.counts().is_some()
            || result.reading_keys.contains_key(COMPENSATE_KEY)
            || input.embedding.is_some();
        let has_tree = result.methods.iter().any(|method| method.tree().is_some());
        Self {
            format: if has_recipe || has_tree { Self::FORMAT_WITH_RECIPE_OR_TREE } else { format },
            version: result.version.clone(),
            seed: result.seed,
            data_hash: result.data_hash.clone(),
            rows_read: input.rows,
            rows: result.rows,
            rows_searched: result.rows_searched,
            columns: pipeline.outputs().to_vec(),
            transforms: pipeline.transforms().cloned().collect(),
            warnings: result.warnings.clone(),
            plain: result.plain.to_vec(),
            methods: result.methods.iter().map(MethodReport::of).collect(),
            outlier_scorer: result.outlier_scorer.clone(),
            reading: Reading {
                form: input.format.clone(),
                keys: result.reading_keys.clone(),
                left_out: input.left_out.clone(),
                non_rows: input.non_rows,
                carried: input.unsearched.clone(),
                counts: pipeline.counts().cloned(),
                sentinels: coding.sentinels().clone(),
                categories: coding.categories().to_vec(),
                inputs: drops_columns.then(|| pipeline.inputs().to_vec()),
                imputed,
                imputer,
                ranges: result.ranges.to_vec(),
                image: input.image,
                embedding: input.embedding.clone(),
                frame: pipeline.frame.clone(),
            },
        }
    }

    /// Fails if the parts do not fit together, as after an edit by hand.
    pub(crate) fn into_result(self) -> Result<RunResult> {
        self.validate()?;
        let reading = self.reading;
        let inputs = reading.inputs.unwrap_or_else(|| self.columns.clone());
        let medians = reading.imputed.map(Imputer::Medians);
        let imputer = reading.imputer.map(Imputer::Conditional).or(medians);
        let coding = Coding::stored(&inputs, &reading.sentinels, reading.categories)?;
        let mut pipeline =
            Pipeline::new(inputs, imputer).with_counts(reading.counts).with_coding(coding);
        for transform in self.transforms {
            pipeline.push(transform)?;
        }
        pipeline.frame = reading.frame;
        if pipeline.outputs() != self.columns {
            return Err(Error::input(
                "not a result of pursuit: its transforms do not lead to its columns",
            ));
        }
        Ok(RunResult {
            version: self.version,
            seed: self.seed,
            data_hash: self.data_hash,
            input: InputSummary {
                format: reading.form,
                rows: self.rows_read,
                left_out: reading.left_out,
                non_rows: reading.non_rows,
                unsearched: reading.carried,
                image: reading.image,
                embedding: reading.embedding,
            },
            reading_keys: reading.keys,
            pipeline: Arc::new(pipeline),
            rows: self.rows,
            rows_searched: self.rows_searched,
            warnings: self.warnings,
            plain: self.plain.into(),
            methods: self.methods.into_iter().map(MethodReport::into_result).collect(),
            outlier_scorer: self.outlier_scorer,
            ranges: reading.ranges.into(),
        })
    }
}

impl MethodReport {
    fn of(method: &MethodResult) -> Self {
        Self {
            name: method.name.clone(),
            seconds: method.seconds,
            steps: method.steps,
            stop: method.state.name(),
            error: method.state.failure().map(Error::to_string),
            findings: method.findings.iter().map(Finding::of).collect(),
            more_findings: method.more_findings,
            clustering: method.clusters.as_ref().map(Clustering::of),
        }
    }

    fn into_result(self) -> MethodResult {
        let state = match self.error {
            Some(message) => MethodState::Failed(Error::failure(message)),
            None if self.stop == MethodState::Running.name() => MethodState::Running,
            None => MethodState::Stopped(from_name(&self.stop).unwrap_or(Stop::StepLimit)),
        };
        MethodResult {
            name: self.name,
            seconds: self.seconds,
            steps: self.steps,
            state,
            findings: self.findings.into_iter().map(Finding::into_model).collect(),
            more_findings: self.more_findings,
            clusters: self.clustering.map(Clustering::into_model),
        }
    }
}

impl Finding {
    fn of(finding: &model::Finding) -> Self {
        let Direction { score, bounds } = &finding.direction;
        let [lower, upper] = bounds.finite();
        let Metrics { overlap, gain, error } = finding.metrics;
        Self {
            kind: DIRECTION.into(),
            weights: score.weights.clone(),
            offset: score.offset,
            rank: finding.rank,
            lower,
            upper,
            size: finding.size,
            index: finding.index.clone(),
            metrics: metric_map([(OVERLAP, overlap), (GAIN, gain), (ERROR, error)]),
            verdict: finding.test.map(|test| name_of(test.verdict)),
            p_value: finding.test.map(|test| test.p_value),
            test: finding.test.map(|test| name_of(test.kind)),
            stability: finding.stability,
            beyond_columns: finding.beyond_columns,
            notes: finding.notes.clone(),
            explanation: finding.explanation.clone(),
        }
    }

    fn test_result(&self) -> Option<TestResult> {
        Some(TestResult {
            verdict: from_name(self.verdict.as_ref()?)?,
            p_value: self.p_value?,
            kind: from_name(self.test.as_ref()?)?,
        })
    }

    fn into_model(self) -> model::Finding {
        let metric = |name| self.metrics.get(name).copied();
        let is_of_examples = self.index.name == INDEX_OF_EXAMPLES;
        model::Finding {
            test: self.test_result(),
            metrics: Metrics { overlap: metric(OVERLAP), gain: metric(GAIN), error: metric(ERROR) },
            direction: Direction {
                score: LinearScore { weights: self.weights, offset: self.offset },
                bounds: Bounds::new(self.lower, self.upper),
            },
            origin: if is_of_examples { Origin::Examples } else { Origin::Search },
            rank: self.rank,
            size: self.size,
            index: self.index,
            stability: self.stability,
            beyond_columns: self.beyond_columns,
            notes: self.notes,
            explanation: self.explanation,
        }
    }
}

impl Clustering {
    fn of(clusters: &Clusters) -> Self {
        let (error, nmi) = clusters.agreement.map(|own| (own.error, own.nmi)).unzip();
        let (scores, map, tree) = match clusters.rule.clone() {
            Some(ClusterRule::Highest(scores)) => (Some(scores), None, None),
            Some(ClusterRule::Network(map)) => (None, Some(map), None),
            Some(ClusterRule::Tree(tree)) => (None, None, Some(tree)),
            None => (None, None, None),
        };
        let metrics = metric_map([(ERROR, error), (NMI, nmi)]);
        Self { sizes: clusters.sizes.clone(), metrics, scores, map, tree }
    }

    fn into_model(self) -> Clusters {
        let metrics = self.metrics.get(ERROR).zip(self.metrics.get(NMI));
        Clusters {
            sizes: self.sizes,
            rule: (self.scores.map(ClusterRule::Highest))
                .or(self.map.map(ClusterRule::Network))
                .or(self.tree.map(ClusterRule::Tree)),
            agreement: metrics.map(|(&error, &nmi)| LabelAgreement { error, nmi }),
        }
    }
}
