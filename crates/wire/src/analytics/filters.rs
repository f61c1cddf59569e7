/// Declares a query with the filters of a report, after its own fields. A flattened struct could neither repeat a
/// parameter nor refuse an unknown one. `also` names those of its own fields that are filters too.
macro_rules! filtered_query {
    (pub struct $name:ident { $($fields:tt)* } $(also $($own:ident),+)?) => {
        filtered_query! {
            $name { $($fields)* } [$($($own),+)?]
            "Two letters, such as `DE`. Different filters must all match, and repeats of one are alternatives." country,
            "A host, or `direct`." referrer,
            "`desktop`, `mobile`, `tablet` or `other`." device,
            "A name from `browsers`." browser,
            "A name from `systems`." system,
            "`qr` or `link`." via,
            "A name from `utm_sources`." utm_source,
            "A name from `utm_mediums`." utm_medium,
            "A name from `utm_campaigns`." utm_campaign,
            "A name from `variants`." variant,
            "A name from `rules`." rule
        }
    };
    ($name:ident { $($fields:tt)* } [$($own:ident),*] $($doc:literal $filter:ident),*) => {
        #[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize, utoipa::IntoParams)]
        #[into_params(parameter_in = Query)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $($fields)*
            $(
                #[doc = $doc]
                #[serde(default)]
                pub $filter: Vec<String>,
            )*
        }

        impl $name {
            /// Names and values.
            pub fn filters(&self) -> Vec<(String, String)> {
                let filters = [$((stringify!($own), &self.$own),)* $((stringify!($filter), &self.$filter)),*];
                let pairs = filters.into_iter().flat_map(|(name, values)| values.iter().map(move |value| (name, value)));
                pairs.map(|(name, value)| (name.to_owned(), value.clone())).collect()
            }
        }
    };
}
