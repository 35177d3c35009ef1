import os
import traceback

import pytest
import sqlalchemy
from table_tools import labels, loaded, numbers

from roc_report.config.source import Source
from roc_report.dataset.reading import open_table
from roc_report.errors import InputError


def query(sql, named=("y", "x")):
    return loaded(open_table(Source(sql=sql, connection_env="STUDY_DB"), None, "study.yaml:2", named), named)


def everything_shown(sql):
    with pytest.raises(InputError) as error:
        query(sql)
    assert error.value.__context__ is None
    return "".join(traceback.format_exception_only(error.value))


def postgres_url():
    if url := os.environ.get("ROC_REPORT_TEST_POSTGRES"):
        return sqlalchemy.make_url(url)
    missing = pytest.fail if os.environ.get("ROC_REPORT_REQUIRE_SERVICES") == "1" else pytest.skip
    missing("ROC_REPORT_TEST_POSTGRES is not set: run under .ci/with-postgres")


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path, monkeypatch):
    if request.param == "sqlite":
        url = sqlalchemy.make_url(f"sqlite:///{tmp_path}/private #1.db")
    else:
        server = sqlalchemy.create_engine(postgres_url(), isolation_level="AUTOCOMMIT", poolclass=sqlalchemy.NullPool)
        url = server.url.set(database=f"private_{os.urandom(4).hex()}")
        with server.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {url.database}")
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE t (y text, x numeric(9, 3), z integer, flag boolean)")
        connection.exec_driver_sql(
            "INSERT INTO t VALUES ('b', 1.234, 2, true), ('a', NULL, 1, false), ('b', 0.1, 1, NULL), ('a', 7, 3, true)"
        )
    monkeypatch.setenv("STUDY_DB", url.render_as_string(hide_password=False))
    yield engine
    if request.param != "sqlite":
        with server.connect() as connection:
            connection.exec_driver_sql(f"DROP DATABASE {url.database}")


def test_types(database):
    table = query("SELECT * FROM t", ["y", "x", "flag"])
    rows = set(zip(labels(table), numbers(table), numbers(table, "flag"), strict=True))
    assert rows == {("b", 1.234, 1), ("a", None, 0), ("b", 0.1, None), ("a", 7, 1)}
    assert table["flag"].labels.find("true") == 1


def test_neither_the_returned_order_nor_the_columns_in_use_change_the_rows(database):
    first, second = (query(f"SELECT y, x, z FROM t ORDER BY {order}") for order in ("z", "x DESC"))
    assert (labels(first), numbers(first), first.sha256()) == (labels(second), numbers(second), second.sha256())
    assert labels(query("SELECT y, x, z FROM t", ["y"])) == labels(first)
    assert query("SELECT y, x, z + 1 AS z FROM t").sha256() != first.sha256()


def test_colons_percents_and_semicolons_are_text(database):
    table = query("-- note; one\nSELECT ':a 5%s; ?' AS y, z % 2 AS x FROM t WHERE y LIKE 'a%'; -- done\n")
    assert (labels(table), numbers(table)) == ([":a 5%s; ?"] * 2, [1, 1])


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM t RETURNING y, x",
        "SELECT * FROM t; DELETE FROM t",
        "SELECT * FROM t; COMMIT; BEGIN READ WRITE; DELETE FROM t; COMMIT",
        "WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone",
        "WITH one AS (SELECT 1) DELETE FROM t RETURNING y, x",
        "SELECT * INTO u FROM t",
        "COMMIT; DROP TABLE t",
    ],
)
def test_a_query_cannot_write(database, sql):
    assert "one SELECT" in everything_shown(sql)
    assert query("SELECT * FROM t").size == 4
    assert sqlalchemy.inspect(database).get_table_names() == ["t"]


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_function_cannot_write(database):
    with database.begin() as connection:
        connection.exec_driver_sql("CREATE SEQUENCE counter")
    assert "read-only" in everything_shown("SELECT y, nextval('counter') AS x FROM t")


def test_a_failed_query_is_explained_without_the_address(database):
    shown = everything_shown(f'SELECT y, x FROM "{database.url.database}"')
    assert "refused the query" in shown and "private" not in shown
    assert "nothing" in everything_shown("SELECT y, x FROM nothing_here")


def test_no_rows(database):
    with pytest.raises(InputError, match=r"^study.yaml:2: .*no rows"):
        query("SELECT * FROM t WHERE z > 9")


def test_a_failed_login_shows_no_part_of_the_address(monkeypatch):
    url = postgres_url().set(password="wrong-secret")
    monkeypatch.setenv("STUDY_DB", url.render_as_string(hide_password=False))
    shown = everything_shown("SELECT 1")
    assert "cannot connect" in shown
    assert not any(str(part) in shown for part in (url.username, url.password, url.host, url.port, url.database))


@pytest.mark.parametrize(("url", "words"), [("", "not set"), ("secret", "URL"), ("secret://a:secret@/b", "URL")])
def test_a_bad_address_is_not_repeated(monkeypatch, url, words):
    monkeypatch.setenv("STUDY_DB", url)
    shown = everything_shown("SELECT 1")
    assert words in shown and "secret" not in shown


def test_a_missing_sqlite_file_is_not_created(tmp_path, monkeypatch):
    monkeypatch.setenv("STUDY_DB", f"sqlite:///{tmp_path}/secret.db")
    shown = everything_shown("SELECT 1")
    assert "cannot connect" in shown and "secret" not in shown
    assert not list(tmp_path.iterdir())


def test_duckdb_is_opened_read_only_and_its_single_precision_reads_as_it_prints(tmp_path, monkeypatch):
    duckdb, _ = pytest.importorskip("duckdb"), pytest.importorskip("duckdb_engine")
    monkeypatch.setenv("STUDY_DB", f"duckdb:///{tmp_path}/d.db")
    assert "cannot connect" in everything_shown("SELECT 1")
    assert not list(tmp_path.iterdir())
    with duckdb.connect(tmp_path / "d.db") as connection:
        connection.sql("CREATE TABLE t AS FROM (VALUES ('a', 0.1::REAL), ('b', NULL)) v(y, x)")
    assert numbers(query("SELECT * FROM t")) == [0.1, None]
