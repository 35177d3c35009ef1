"""The Spark half of grouped.py: writes ROWS synthetic rows to ./cases, then groups them into ./grouped."""

import os
import sys
import time

from pyspark.sql import SparkSession

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
os.environ["SPARK_HOME"] = next(iter(sys.modules["pyspark"].__path__))
rows = int(sys.argv[1])
spark = (
    SparkSession.builder.master("local[*]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.memory", "2g")
    .config("spark.ui.enabled", "false")
    .config("spark.ui.showConsoleProgress", "false")
    .config("spark.log.level", "ERROR")
    .getOrCreate()
)
spark.range(rows).selectExpr("int(rand(0) < 0.2) AS sick").selectExpr(
    "if(sick = 1, 'case', 'control') AS status",
    "floor(300 * (rand(100) + rand(200) + rand(300)) + 120 * sick) / 10 AS score",
    "floor(20 + 50 * rand(400) + 20 * sick * rand(500)) AS age",
).write.parquet("cases", mode="overwrite")

start = time.perf_counter()
columns = ["status", "score", "age"]
grouped = spark.read.parquet("cases").groupBy(columns).count().withColumnRenamed("count", "n")
grouped.coalesce(1).sortWithinPartitions(columns).write.parquet("grouped", mode="overwrite")
print(f"Spark {spark.version} grouped {rows:,} rows in {time.perf_counter() - start:.1f} s")
spark.stop()
