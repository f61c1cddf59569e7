use axum::http::StatusCode;
use linnet_runtime::Problem;
use url::form_urlencoded;

/// Several times what the largest link needs.
const MAX_FORM_FIELDS: usize = 2_000;

/// The names and values of a query or a form, in order. A name may repeat.
#[derive(Clone, Debug, Default)]
pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    pub fn parse_form(encoded: &[u8]) -> Result<Self, Problem> {
        if encoded.iter().filter(|&&byte| byte == b'&').count() > MAX_FORM_FIELDS {
            let detail = format!("a form may have at most {MAX_FORM_FIELDS} fields");
            return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "body_too_large", detail));
        }
        Ok(Self::parse(encoded))
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(each, _)| each == name).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.all(name).next().is_some()
    }

    /// Trimmed, and empty if it is absent.
    pub fn text(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default().trim()
    }

    /// `None` if it was left blank.
    pub fn given(&self, name: &str) -> Option<String> {
        Some(self.text(name)).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    /// Reads repeated names as the columns of a table, and drops its blank rows.
    pub fn table(&self, names: &[&str]) -> Vec<Vec<&str>> {
        let mut columns: Vec<_> = names.iter().map(|name| self.all(name)).collect();
        let rows = std::iter::from_fn(|| {
            let cells: Vec<_> = columns.iter_mut().map(Iterator::next).collect();
            let trimmed = cells.iter().map(|cell| cell.unwrap_or_default().trim());
            cells.iter().any(Option::is_some).then(|| trimmed.into_iter().collect::<Vec<_>>())
        });
        rows.filter(|row| row.iter().any(|cell| !cell.is_empty())).collect()
    }

    pub fn rows<const N: usize>(&self, names: [&str; N]) -> Vec<[&str; N]> {
        self.table(&names).iter().map(|row| std::array::from_fn(|column| row[column])).collect()
    }

    pub fn with_row(self, names: &[&str], cells: impl IntoIterator<Item: ToString>) -> Self {
        names.iter().zip(cells).fold(self, |fields, (name, cell)| fields.with(name, cell))
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.0.push((name.to_owned(), value.to_string()));
        self
    }

    pub fn with_all(self, name: &str, values: impl IntoIterator<Item: ToString>) -> Self {
        values.into_iter().fold(self, |fields, value| fields.with(name, value))
    }

    pub fn and(mut self, others: &Self) -> Self {
        self.0.extend_from_slice(&others.0);
        self
    }

    pub fn without(self, name: &str) -> Self {
        self.without_all(&[name])
    }

    pub fn without_all(mut self, names: &[&str]) -> Self {
        self.0.retain(|(each, _)| !names.contains(&each.as_str()));
        self
    }

    /// Replaces each value of that name for which `replacement` has one.
    pub fn replacing(mut self, name: &str, replacement: impl Fn(&str) -> Option<String>) -> Self {
        for (_, value) in self.0.iter_mut().filter(|(each, _)| each == name) {
            if let Some(new) = replacement(value) {
                *value = new;
            }
        }
        self
    }

    /// Keeps those of `names` that are filled in.
    pub fn only(&self, names: &[&str]) -> Self {
        names.iter().fold(Self::default(), |kept, name| kept.with_all(name, self.given(name)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn pairs(&self) -> &[(String, String)] {
        &self.0
    }

    pub fn encoded(&self) -> String {
        form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish()
    }

    /// `path` with these as its query.
    pub fn at(&self, path: &str) -> String {
        if self.0.is_empty() { path.to_owned() } else { format!("{path}?{}", self.encoded()) }
    }
}
