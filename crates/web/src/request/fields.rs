use url::form_urlencoded;

/// The names and values of a query or a form, in order. A name may repeat.
#[derive(Clone, Debug, Default)]
pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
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

    /// Reads repeated names as the columns of a table.
    pub fn rows<const N: usize>(&self, names: [&str; N]) -> impl Iterator<Item = [&str; N]> {
        let mut columns = names.map(|name| self.all(name));
        std::iter::from_fn(move || {
            let cells = columns.each_mut().map(Iterator::next);
            let is_row = cells.iter().any(Option::is_some);
            is_row.then(|| cells.map(|cell| cell.unwrap_or_default().trim()))
        })
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.0.push((name.to_owned(), value.to_string()));
        self
    }

    pub fn with_all(self, name: &str, values: impl IntoIterator<Item: ToString>) -> Self {
        values.into_iter().fold(self, |fields, value| fields.with(name, value))
    }

    /// Keeps those of `names` that are filled in.
    pub fn only(&self, names: &[&str]) -> Self {
        names.iter().fold(Self::default(), |kept, name| kept.with_all(name, self.given(name)))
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
