//! What a statement's planner is shown, and what is hidden from it.

use sea_orm::{
    DbBackend, Statement, Value,
    sea_query::{Expr, Query},
};

/// One of our own words or numbers in the text itself, which lets the planner use its statistics.
pub fn constant(value: impl Into<Value>) -> Expr {
    Expr::Constant(value.into())
}

/// A value that the planner cannot weigh. Where it could, PostgreSQL may plan the statement anew each time.
pub fn unweighed(value: impl Into<Value>) -> Expr {
    Query::select().expr(Expr::val(value)).take().into()
}

/// sea-query binds every `LIMIT`, and PostgreSQL plans a statement with a bound one anew each time.
pub(super) fn with_plain_limits(mut statement: Statement) -> Statement {
    const LIMIT: &str = " LIMIT ";
    let Statement { sql, values: Some(values), db_backend } = &mut statement else { return statement };
    let mut from = 0;
    while let Some(at) = sql[from..].find(LIMIT) {
        from += at + LIMIT.len();
        let length = sql[from..].find([' ', ')']).unwrap_or(sql.len() - from);
        let index = match &sql[from..from + length] {
            "?" => Some(sql[..from].bytes().filter(|&byte| byte == b'?').count()),
            numbered => numbered.strip_prefix('$').and_then(|number| number.parse::<usize>().ok()?.checked_sub(1)),
        };
        if let Some((index, &Value::BigUnsigned(Some(limit)))) = index.and_then(|at| Some((at, values.0.get(at)?))) {
            sql.replace_range(from..from + length, &limit.to_string());
            // PostgreSQL numbers its parameters, and accepts one that is not used.
            if *db_backend != DbBackend::Postgres {
                values.0.remove(index);
            }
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
