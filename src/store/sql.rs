//! How the model's types go into the database's columns, and short ways to run a statement.

use super::{Author, Cause, Location, Ownership, Shape, StepId};
use crate::model::disk_form::DiskForm;
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use crate::model::work::WorkId;
use crate::repo::layout::CheckoutId;
use anyhow::Result;
use jiff::Timestamp;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use rusqlite::{Connection, Params, Row};
use serde::Deserialize;
use serde::de::value::{Error as WordError, StrDeserializer};

/// Runs statements that are compiled once for each connection.
pub trait Statements {
    fn run(&self, sql: &str, params: impl Params) -> Result<()>;

    /// Returns what `read` makes of each row.
    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>>;

    /// Returns the first column of the first row. `None` if there is no row, or it is null.
    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>>;
}

impl Statements for Connection {
    fn run(&self, sql: &str, params: impl Params) -> Result<()> {
        self.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.prepare_cached(sql)?
            .query_and_then(params, read)?
            .collect()
    }

    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        let mut statement = self.prepare_cached(sql)?;
        let mut rows = statement.query(params)?;
        Ok(rows.next()?.map(|row| row.get(0)).transpose()?.flatten())
    }
}

/// Reads a row's columns from left to right.
pub struct Columns<'r> {
    row: &'r Row<'r>,
    next: usize,
}

impl<'r> Columns<'r> {
    pub fn of(row: &'r Row) -> Self {
        Self { row, next: 0 }
    }

    pub fn take<T: FromSql>(&mut self) -> Result<T> {
        self.next += 1;
        Ok(self.row.get(self.next - 1)?)
    }

    pub fn time(&mut self) -> Result<Timestamp> {
        Ok(self.take::<Time>()?.0)
    }

    /// Takes `checkout, worktree, branch`.
    pub fn location(&mut self) -> Result<Location> {
        Ok(Location {
            checkout: self.take()?,
            worktree: self.take()?,
            branch: self.take()?,
        })
    }

    /// Takes `before, after`.
    pub fn change(&mut self) -> Result<Change> {
        Ok(Change {
            before: self.take()?,
            after: self.take()?,
        })
    }

    /// Takes `work, is_certain, session, harness, agent, request, call, program`.
    pub fn ownership(&mut self) -> Result<Ownership> {
        let (work, is_certain) = (self.take()?, self.take()?);
        let author = Author {
            session: self.take()?,
            harness: self.take()?,
            agent: self.take()?,
            request: self.take::<Option<Time>>()?.map(|time| time.0),
            call: self.take()?,
            program: self.take()?,
        };
        Ok(Ownership {
            work,
            is_certain,
            author,
            part: None,
        })
    }

    /// Takes `part_before, part_after`.
    pub fn part(&mut self) -> Result<Option<Change>> {
        let (before, after): (Option<_>, Option<_>) = (self.take()?, self.take()?);
        Ok(before
            .zip(after)
            .map(|(before, after)| Change { before, after }))
    }
}

/// A time, as a column has it.
#[derive(Clone, Copy)]
pub struct Time(pub Timestamp);

impl ToSql for Time {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        let nanoseconds = self
            .0
            .as_nanosecond()
            .clamp(i64::MIN.into(), i64::MAX.into());
        (nanoseconds as i64).to_sql(column)
    }
}

impl FromSql for Time {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        let time = Timestamp::from_nanosecond(value.as_i64()?.into());
        time.map(Self).map_err(FromSqlError::other)
    }
}

/// Stores ids as integers. No row has a number that SQLite cannot hold, so such a number finds
/// nothing.
macro_rules! number_column {
    ($($name:ident),*) => {$(
        impl ToSql for $name {
            fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
                i64::try_from(self.0).unwrap_or(i64::MAX).to_sql(column)
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef) -> FromSqlResult<Self> {
                value.as_i64()?.try_into().map(Self).map_err(FromSqlError::other)
            }
        }
    )*};
}

number_column!(WorkId, StepId);

/// Stores enums as the word that they have in JSON, which is the variant's name in lower case.
macro_rules! word_column {
    ($($name:ident),*) => {$(
        impl ToSql for $name {
            fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
                format!("{self:?}").to_lowercase().to_sql(column)
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef) -> FromSqlResult<Self> {
                let word = StrDeserializer::<WordError>::new(value.as_str()?);
                Self::deserialize(word).map_err(FromSqlError::other)
            }
        }
    )*};
}

word_column!(Cause, Shape);

impl ToSql for ProjectPath {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        self.as_bytes().to_sql(column)
    }
}

impl FromSql for ProjectPath {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Ok(value.as_bytes()?.into())
    }
}

/// Stores types as the text that they print and parse.
macro_rules! text_column {
    ($($name:ident),*) => {$(
        impl ToSql for $name {
            fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
                self.to_string().to_sql(column)
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef) -> FromSqlResult<Self> {
                let parsed = value.as_str()?.parse::<Self>();
                parsed.map_err(|fault| FromSqlError::Other(fault.into()))
            }
        }
    )*};
}

text_column!(Version, DiskForm);

impl ToSql for CheckoutId {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(column)
    }
}

impl FromSql for CheckoutId {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        String::column_result(value).map(Self)
    }
}
