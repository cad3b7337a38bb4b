use super::Script;
pub(super) static SCRIPTS: [Script; 0] = [];
