//! The few statements that say where a dump's rows belong.

use sqlparser::ast::Ident;
use sqlparser::dialect::Dialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::{IsOptional, Parser, ParserError};
use sqlparser::tokenizer::Token;

use super::splitter::{Kind, Piece};

/// In `CREATE TABLE`, an entry that begins with one of these is no column.
const CONSTRAINTS: [&str; 10] = [
    "PRIMARY",
    "UNIQUE",
    "KEY",
    "INDEX",
    "CONSTRAINT",
    "FOREIGN",
    "CHECK",
    "FULLTEXT",
    "SPATIAL",
    "EXCLUDE",
];
#[rustfmt::skip]
const BEFORE_A_TABLE: [Keyword; 8] = [
    Keyword::INSERT, Keyword::REPLACE, Keyword::OR, Keyword::IGNORE, Keyword::DELAYED, Keyword::LOW_PRIORITY,
    Keyword::INTO, Keyword::COPY,
];

pub enum Statement {
    Create {
        table: String,
        columns: Vec<String>,
    },
    /// With no `columns` if it names none.
    Insert {
        table: String,
        columns: Vec<String>,
    },
    Copy {
        table: String,
        columns: Vec<String>,
    },
    Use(String),
    /// The statements up to `End` are a trigger's body.
    TriggerBegins,
    End,
    Other,
}

impl Statement {
    /// Fails only for a statement that holds rows, which must not be lost in silence.
    pub fn parse(piece: &Piece, dialect: &dyn Dialect) -> Result<Self, String> {
        let words: Vec<_> = piece.text.split_whitespace().map(str::to_ascii_uppercase).collect();
        let parser = || Parser::new(dialect).try_with_sql(&piece.text);
        let rows = || parser().and_then(table_and_columns).map_err(|error| error.to_string());
        Ok(match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            _ if piece.kind == Kind::InsertHead => {
                rows().map(|(table, columns)| Self::Insert { table, columns })?
            }
            ["COPY", .., "FROM", "STDIN"] => {
                rows().map(|(table, columns)| Self::Copy { table, columns })?
            }
            ["COPY", ..] => {
                return Err("only the plain form of COPY … FROM stdin is known".to_owned());
            }
            ["CREATE", "TRIGGER", ref rest @ ..] if rest.contains(&"BEGIN") => Self::TriggerBegins,
            ["END"] => Self::End,
            ["USE", _] => Self::Use(piece.text[3..].trim().trim_matches(['`', '"']).to_owned()),
            ["CREATE", "TABLE", ..] | ["CREATE", _, "TABLE", ..] => {
                parser().and_then(created_table).unwrap_or(Self::Other)
            }
            _ => Self::Other,
        })
    }
}

fn table_and_columns(mut parser: Parser<'_>) -> Result<(String, Vec<String>), ParserError> {
    while parser.parse_one_of_keywords(&BEFORE_A_TABLE).is_some() {}
    let table = table_name(&mut parser)?;
    let columns = parser.parse_parenthesized_column_list(IsOptional::Optional, false)?;
    Ok((table, columns.into_iter().map(|Ident { value, .. }| value).collect()))
}

/// Takes only each entry's first word, since every database has types and options of its own.
fn created_table(mut parser: Parser<'_>) -> Result<Statement, ParserError> {
    while !parser.parse_keyword(Keyword::TABLE) && parser.next_token() != Token::EOF {}
    let _ = parser.parse_keywords(&[Keyword::IF, Keyword::NOT, Keyword::EXISTS]);
    let table = table_name(&mut parser)?;
    parser.expect_token(&Token::LParen)?;
    let mut columns = Vec::new();
    let mut depth = 1;
    while depth > 0 {
        let Ident { value, quote_style, .. } = parser.parse_identifier()?;
        // Only MySQL has `KEY` entries, and it quotes its columns.
        let is_plain_key = value == "key" && quote_style.is_none();
        if quote_style.is_some()
            || is_plain_key
            || !CONSTRAINTS.contains(&value.to_ascii_uppercase().as_str())
        {
            columns.push(value);
        }
        while depth > 0 {
            match parser.next_token().token {
                Token::LParen => depth += 1,
                Token::RParen => depth -= 1,
                Token::Comma if depth == 1 => break,
                Token::EOF => return Ok(Statement::Other),
                _ => {}
            }
        }
    }
    Ok(Statement::Create { table, columns })
}

fn table_name(parser: &mut Parser<'_>) -> Result<String, ParserError> {
    let name = parser.parse_object_name(false)?;
    let parts = name.0.iter().filter_map(|part| Some(part.as_ident()?.value.as_str()));
    Ok(parts.into_iter().collect::<Vec<_>>().join("."))
}
