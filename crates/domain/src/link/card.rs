use crate::{Target, Title};

/// What a chat or a social network shows for a link. Its owner writes it: Linnet fetches nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Card {
    pub title: Title,
    pub description: Option<Title>,
    pub image: Option<Target>,
}
