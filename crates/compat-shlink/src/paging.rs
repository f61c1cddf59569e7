//! Pages by number, and their order.

use std::cmp::Reverse;
use std::ops::Range;

use serde_json::{Value, json};

use crate::error::Error;
use crate::input::Input;

/// One of Lambda's answers holds 6 MB, with its quotes escaped.
const MAX_BYTES: usize = 5_000_000;

pub struct Paging {
    page: usize,
    /// `None` is all.
    size: Option<usize>,
}

/// The field and the direction in an `orderBy` such as `title-DESC`.
pub struct Order {
    pub field: String,
    pub is_descending: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Ascending(SortKey),
    Descending(Reverse<SortKey>),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum SortKey {
    Number(u64),
    Text(String),
}

impl Paging {
    pub fn read(query: &mut Input, usual_size: Option<usize>) -> Result<Self, Error> {
        let page = query.number("page")?.unwrap_or(1);
        let size =
            query.number::<isize>("itemsPerPage")?.map_or(usual_size, |size| size.try_into().ok());
        match (page, size) {
            (0, _) => Err(Error::invalid("page", "must be 1 or more")),
            (_, Some(0)) => Err(Error::invalid("itemsPerPage", "must be 1 or more, or -1 for all")),
            _ => Ok(Self { page, size }),
        }
    }

    pub fn places(&self) -> Range<usize> {
        let size = self.size.unwrap_or(usize::MAX);
        size.saturating_mul(self.page - 1)..size.saturating_mul(self.page)
    }

    /// `data` is this page, and `count` is of all pages.
    pub fn reply(&self, data: Vec<Value>, count: usize) -> Result<Value, Error> {
        let size = self.size.unwrap_or(count).max(1);
        let pagination = json!({
            "currentPage": self.page,
            "pagesCount": count.div_ceil(size).max(1),
            "itemsPerPage": size,
            "itemsInCurrentPage": data.len(),
            "totalItems": count,
        });
        if data.iter().map(|item| item.to_string().len()).sum::<usize>() > MAX_BYTES {
            return Err(Error::invalid(
                "itemsPerPage",
                "must be smaller, since this page is over 5 MB",
            ));
        }
        Ok([("data", Value::from(data)), ("pagination", pagination)].into_iter().collect::<Value>())
    }

    /// As [`Self::reply`], for a list that is at hand in whole.
    pub fn cut<T>(&self, all: Vec<T>, describe: impl Fn(T) -> Value) -> Result<Value, Error> {
        let count = all.len();
        let places = self.places();
        self.reply(
            all.into_iter().take(places.end).skip(places.start).map(describe).collect(),
            count,
        )
    }
}

impl Order {
    pub fn read(query: &mut Input, fields: &[&str], usual: &str) -> Result<Self, Error> {
        let text = query.text("orderBy")?.unwrap_or_else(|| usual.to_owned());
        match text.split_once('-').unwrap_or((&text, "ASC")) {
            (field, direction @ ("ASC" | "DESC")) if fields.contains(&field) => {
                Ok(Self { field: field.to_owned(), is_descending: direction == "DESC" })
            }
            _ => Err(Error::invalid(
                "orderBy",
                format!("must be one of {}, and -ASC or -DESC", fields.join(", ")),
            )),
        }
    }

    pub fn rank(&self, key: SortKey) -> Rank {
        if self.is_descending { Rank::Descending(Reverse(key)) } else { Rank::Ascending(key) }
    }
}
