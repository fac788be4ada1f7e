//! What a statement's planner is shown, and what is hidden from it.

use sea_orm::{
    DbBackend, Statement, Value,
    sea_query::{Expr, Query},
};

/// Puts one of our own words or numbers into the SQL text itself, which lets the planner use its statistics.
pub fn constant(value: impl Into<Value>) -> Expr {
    Expr::Constant(value.into())
}

/// Hides a value from the planner in a subquery. If it saw the value, PostgreSQL might plan anew each time.
pub fn unweighed(value: impl Into<Value>) -> Expr {
    Query::select().expr(Expr::val(value)).take().into()
}

/// Writes limits and offsets, the only unsigned values, into the SQL text. sea-query binds every `LIMIT`, and both
/// engines plan a statement with a bound one anew each time.
pub(super) fn with_plain_limits(mut statement: Statement) -> Statement {
    let Statement { sql, values: Some(values), db_backend } = &mut statement else { return statement };
    for at in (0..values.0.len()).rev() {
        let Value::BigUnsigned(Some(limit)) = values.0[at] else { continue };
        // PostgreSQL numbers its parameters, in the order of the text, and accepts one that is not used.
        let parameter = match db_backend {
            DbBackend::Postgres => sql.match_indices(&format!("${}", at + 1)).next(),
            _ => sql.match_indices('?').nth(at).inspect(|_| _ = values.0.remove(at)),
        };
        if let Some((start, length)) = parameter.map(|(start, own)| (start, own.len())) {
            sql.replace_range(start..start + length, &limit.to_string());
        }
    }
    statement
}

#[cfg(test)]
mod tests {
    use sea_orm::sea_query::ExprTrait;

    use super::*;

    #[test]
    fn each_limit_moves_into_the_text_and_other_values_keep_their_places() {
        let inner = Query::select().column("a").from("t").and_where(Expr::col("a").eq(" LIMIT ?")).limit(21).take();
        let outer =
            Query::select().column("a").from_subquery(inner, "u").and_where(Expr::col("a").ne("b")).limit(1).take();
        let sqlite = with_plain_limits(DbBackend::Sqlite.build(&outer));
        assert!(sqlite.sql.ends_with(r#""a" = ? LIMIT 21) AS "u" WHERE "a" <> ? LIMIT 1"#), "{}", sqlite.sql);
        assert_eq!(sqlite.values.unwrap().0, [" LIMIT ?".into(), "b".into()]);
        let postgres = with_plain_limits(DbBackend::Postgres.build(&outer));
        assert!(postgres.sql.ends_with(r#""a" = $1 LIMIT 21) AS "u" WHERE "a" <> $3 LIMIT 1"#), "{}", postgres.sql);
    }
}
