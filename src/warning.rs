//! Things that a user should know about a run that nonetheless went on.

use serde::{Deserialize, Serialize};

use crate::names::{from_name, name_of};

/// Something that was left out, changed or ignored, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredWarning")]
#[non_exhaustive]
pub struct Warning {
    /// A stable name for its kind, such as `constant-column`.
    pub code: String,
    /// What happened, for a person.
    pub message: String,
    /// What `code` names. It is `None` for a code that only a later version knows.
    #[serde(skip)]
    kind: Option<WarningKind>,
}

/// Every kind of warning. Its name in kebab case is the released `code`, so none may be renamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WarningKind {
    // From reading a file.
    Censored,
    Encoding,
    HeaderOfNumbers,
    ListColumn,
    NoHeader,
    NotCompensated,
    OtherTables,
    RepeatedName,
    SkippedLines,
    StrayQuotes,
    Units,
    UnlikeFiles,
    // From the pipeline.
    CloseRanks,
    Cofactor,
    Counts,
    Dug,
    EmptyColumn,
    EmptyDroplets,
    FewLevels,
    IdColumn,
    IgnoredKey,
    Imputed,
    KnownGroups,
    Like,
    LoggedCounts,
    MissingGenes,
    MissingValues,
    NewBatch,
    NewCategory,
    NoTexts,
    RawCytometry,
    RowsChosen,
    Sampled,
    Sentinel,
    Serial,
    ShortSample,
    SizeEffect,
    Skewed,
    SmallBatch,
    TextColumn,
    TotalRow,
    Transposed,
    VariableColumns,
    // From preparing the rows.
    CollinearColumns,
    ConstantColumn,
    RankCut,
    RankLowered,
    // About a finding.
    MovedBound,
    OneColumn,
    RepeatedRows,
    StrayExamples,
    // About a whole run.
    ChangedTable,
    Drift,
    MissingNode,
    OtherVersion,
    SampledClusters,
    TooFewRows,
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, message: impl Into<String>) -> Self {
        Self { code: name_of(kind), message: message.into(), kind: Some(kind) }
    }

    pub(crate) fn is(&self, kind: WarningKind) -> bool {
        self.kind == Some(kind)
    }
}

#[derive(Deserialize)]
struct StoredWarning {
    code: String,
    message: String,
}

impl From<StoredWarning> for Warning {
    fn from(StoredWarning { code, message }: StoredWarning) -> Self {
        Self { kind: from_name(&code), code, message }
    }
}
