use std::str::FromStr;

const MAX_CHARS: usize = 64;

text_type! {
    /// The name of a team. Workspaces own links; keys do not.
    Workspace
}

#[derive(Debug, thiserror::Error)]
#[error("must be 1 to {MAX_CHARS} lower-case letters, digits, '-' or '_'")]
pub struct WorkspaceError;

/// Where the root key works unless it names another.
impl Default for Workspace {
    fn default() -> Self {
        Self("default".into())
    }
}

impl FromStr for Workspace {
    type Err = WorkspaceError;

    fn from_str(text: &str) -> Result<Self, WorkspaceError> {
        let is_valid = (1..=MAX_CHARS).contains(&text.len())
            && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
        is_valid.then(|| Self(text.into())).ok_or(WorkspaceError)
    }
}
