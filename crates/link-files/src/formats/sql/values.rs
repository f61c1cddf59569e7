//! The cells of one row of a dump.

use sqlparser::ast::{Expr, FunctionArg, FunctionArgExpr, FunctionArguments, UnaryOperator, Value};
use sqlparser::dialect::Dialect;
use sqlparser::parser::Parser;

use crate::RowError;
use crate::error::start_of;

type Cell = Option<String>;

/// `(1, 'menu', NULL)`
pub fn of_tuple(text: &str, dialect: &dyn Dialect) -> Result<Vec<Cell>, RowError> {
    let parsed = Parser::new(dialect)
        .with_recursion_limit(10)
        .try_with_sql(text)
        .and_then(|mut parser| parser.parse_expr());
    let values = match parsed.map_err(|error| RowError::Unreadable(start_of(&error.to_string())))? {
        Expr::Tuple(values) => values,
        only => vec![only],
    };
    let cell = |(value, number): (&Expr, usize)| {
        let cause = || {
            format!(
                "its value number {number} would have to be computed, and nothing in a dump is run"
            )
        };
        literal(value).ok_or_else(|| RowError::Unreadable(cause()))
    };
    values.iter().zip(1..).map(cell).collect()
}

/// A line of PostgreSQL's `COPY`: cells between tabs, with backslash escapes.
pub fn of_copied_row(line: &str) -> Vec<Cell> {
    let unescape = |cell: &str| {
        let mut text = String::new();
        let mut rest = cell.chars();
        while let Some(character) = rest.next() {
            text.push(match (character == '\\').then(|| rest.next()).flatten() {
                None => character,
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some('b') => '\u{8}',
                Some('f') => '\u{c}',
                Some('v') => '\u{b}',
                Some(other) => other,
            });
        }
        text
    };
    line.split('\t').map(|cell| (cell != "\\N").then(|| unescape(cell))).collect()
}

/// `None` if it is not just a way to write a value.
fn literal(expression: &Expr) -> Option<Cell> {
    Some(match expression {
        Expr::Value(value) => match &value.value {
            Value::Null => None,
            Value::Number(digits, _) => Some(digits.clone()),
            Value::Boolean(flag) => Some(flag.to_string()),
            Value::HexStringLiteral(digits) => {
                Some(String::from_utf8_lossy(&hex::decode(digits).ok()?).into_owned())
            }
            other => Some(other.clone().into_string()?),
        },
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => Some(format!("-{}", literal(expr)??)),
        // `_utf8mb4'text'`, `'text'::uuid` and `('text')`.
        Expr::Prefixed { value: inner, .. }
        | Expr::Cast { expr: inner, .. }
        | Expr::Nested(inner) => literal(inner)?,
        Expr::Function(call) => Some(sqlite_text(&call.name.to_string(), &call.args)?),
        _ => return None,
    })
}

/// How SQLite writes text with a line break: `replace('a\nb', '\n', char(10))`, or `unistr('a\u000ab')`.
fn sqlite_text(function: &str, arguments: &FunctionArguments) -> Option<String> {
    let FunctionArguments::List(list) = arguments else { return None };
    let text = |argument: &FunctionArg| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(value)) => literal(value)?,
        _ => None,
    };
    match (function, &list.args.iter().map(text).collect::<Option<Vec<_>>>()?[..]) {
        ("char", [number]) => Some(char::from_u32(number.parse().ok()?)?.to_string()),
        ("replace", [text, from, to]) if to.len() <= from.len() => Some(text.replace(from, to)),
        ("unistr", [text]) => {
            serde_json::from_str(&format!("\"{}\"", text.replace('"', "\\\""))).ok()
        }
        _ => None,
    }
}
