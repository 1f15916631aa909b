//! The JSON of settings files, which some harnesses let have comments.

use anyhow::{Context, Result};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ParseResult};
use serde_json::{Value, json};

/// The kind of JSON that a harness accepts in its settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Plain,
    WithComments,
}

impl Syntax {
    /// Parses a settings file. An empty file is an empty object.
    pub fn parse(self, text: &str) -> Result<Value> {
        match self {
            _ if text.trim().is_empty() => Ok(json!({})),
            Self::Plain => serde_json::from_str(text).context("not valid JSON"),
            Self::WithComments => Ok(Self::tree(text)?.value.map_or(json!({}), Value::from)),
        }
    }

    /// Parses a text into a tree, with the place of each value, token and comment.
    pub fn tree(text: &str) -> Result<ParseResult<'_>> {
        let options = ParseOptions {
            allow_comments: true,
            allow_loose_object_property_names: false,
            allow_trailing_commas: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let with_tokens = CollectOptions {
            tokens: true,
            comments: CommentCollectionStrategy::AsTokens,
        };
        jsonc_parser::parse_to_ast(text, &with_tokens, &options).context("not valid JSON")
    }
}
