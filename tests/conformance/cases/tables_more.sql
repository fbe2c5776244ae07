-- Table definitions, views and watermark expressions, and what Flink refuses of them.
CREATE TABLE edges (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, WATERMARK FOR ts AS ts - INTERVAL '5' SECOND)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
CREATE TABLE kept (k STRING, amount BIGINT) WITH ('connector' = 'filesystem', 'path' = '${TMP}/kept', 'format' = 'csv');

-- case rowtime_in_whole_seconds
CREATE TABLE t (id INT, ts TIMESTAMP(0), k STRING, amount BIGINT, WATERMARK FOR ts AS ts - INTERVAL '1' SECOND)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case rowtime_in_whole_seconds_unaggregated
CREATE TABLE t (id INT, ts TIMESTAMP(0), k STRING, amount BIGINT, WATERMARK FOR ts AS ts)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT *, CURRENT_WATERMARK(ts) AS wm FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) WHERE id < 6;

-- case rowtime_in_whole_seconds_aggregated
CREATE TABLE t (id INT, ts TIMESTAMP(0), k STRING, amount BIGINT, WATERMARK FOR ts AS ts)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT MAX(ts), CAST(MIN(ts) AS STRING) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end;

-- case rowtime_in_whole_seconds_selected
CREATE TABLE t (id INT, ts TIMESTAMP(0), k STRING, amount BIGINT, WATERMARK FOR ts AS ts)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT ts, CAST(ts AS STRING), CURRENT_WATERMARK(ts) FROM t WHERE id < 6;

-- case rowtime_cast_to_whole_seconds
CREATE TABLE t (id INT, raw_ts TIMESTAMP(3), k STRING, amount BIGINT, ts AS CAST(raw_ts AS TIMESTAMP(0)), WATERMARK FOR ts AS ts - INTERVAL '0.5' SECOND)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case rowtime_cast_to_instant
SET 'table.local-time-zone' = 'Asia/Tokyo';
CREATE TABLE t (id INT, raw_ts TIMESTAMP(3), k STRING, amount BIGINT, ts AS CAST(raw_ts AS TIMESTAMP_LTZ(3)), WATERMARK FOR ts AS ts - INTERVAL '2' SECOND)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case watermark_of_other_timestamp_kind error
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, WATERMARK FOR ts AS CAST(ts AS TIMESTAMP_LTZ(3)))
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case watermark_with_microseconds error
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, WATERMARK FOR ts AS CAST(ts AS TIMESTAMP(6)))
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case watermark_from_other_columns
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, WATERMARK FOR ts AS TIMESTAMPADD(SECOND, -MOD(id, 4), ts))
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case watermark_floored
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, WATERMARK FOR ts AS FLOOR(ts TO MINUTE))
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case watermark_constant
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, WATERMARK FOR ts AS TIMESTAMP '2025-03-04 09:00:15.000')
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case watermark_months_behind
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, WATERMARK FOR ts AS ts - INTERVAL '1' MONTH)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case watermark_before_its_column
CREATE TABLE t (WATERMARK FOR ts AS ts, id INT, ts TIMESTAMP(3), k STRING, amount BIGINT)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case watermark_on_date error
CREATE TABLE t (id INT, s STRING, k STRING, amount BIGINT, ts AS CAST(s AS DATE), WATERMARK FOR ts AS ts)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case watermark_on_nested_field error
CREATE TABLE t (meta ROW<seen TIMESTAMP(3)>, WATERMARK FOR meta.seen AS meta.seen)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_encodings.json', 'format' = 'json');
SELECT * FROM t;

-- case watermark_is_a_number error
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, WATERMARK FOR ts AS amount)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case null_rowtime_when_not_selected error
CREATE TABLE t (id INT, gappy TIMESTAMP(3), WATERMARK FOR gappy AS gappy)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_encodings.json', 'format' = 'json');
SELECT id FROM t;

-- case null_rowtime_in_batch batch
CREATE TABLE t (id INT, gappy TIMESTAMP(3), amount BIGINT, ts AS gappy, WATERMARK FOR ts AS ts)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_encodings.json', 'format' = 'json');
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case copy_of_rowtime_column_is_plain error
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, twin AS ts, WATERMARK FOR ts AS ts)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(twin), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case rowtime_selected_twice
SELECT ts, ts AS again FROM edges WHERE id < 3;

-- case window_on_second_copy_of_rowtime
CREATE VIEW t AS SELECT ts AS one_copy, ts, amount FROM edges;
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case rowtime_through_coalesce error
CREATE VIEW t AS SELECT COALESCE(ts, ts) AS ts, amount FROM edges;
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case current_watermark_in_window_aggregate
SELECT window_start, MAX(CURRENT_WATERMARK(ts)), COUNT(*) FILTER (WHERE ts <= CURRENT_WATERMARK(ts)) FROM TABLE(TUMBLE(TABLE edges, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end;

-- case current_watermark_filter_before_window
CREATE VIEW t AS SELECT * FROM edges WHERE CURRENT_WATERMARK(ts) IS NULL OR ts > CURRENT_WATERMARK(ts);
SELECT window_start, window_time, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case current_watermark_after_window
SELECT window_start, CURRENT_WATERMARK(window_time) FROM TABLE(TUMBLE(TABLE edges, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time;

-- case group_by_rowtime
SELECT ts, COUNT(*) FROM edges GROUP BY ts;

-- case group_by_minute changelog
SELECT FLOOR(ts TO MINUTE), MAX(ts) FROM edges GROUP BY FLOOR(ts TO MINUTE);

-- case window_of_one_millisecond
SELECT window_start, window_time, COUNT(*) FROM TABLE(TUMBLE(TABLE edges, DESCRIPTOR(ts), INTERVAL '0.001' SECOND)) GROUP BY window_start, window_end, window_time;

-- case window_of_negative_size error
SELECT * FROM TABLE(TUMBLE(TABLE edges, DESCRIPTOR(ts), INTERVAL '-10' SECOND));

-- case window_column_named_like_input
SELECT id, window_end FROM TABLE(TUMBLE((SELECT id, ts, k AS window_start FROM edges), DESCRIPTOR(ts), INTERVAL '10' SECOND)) WHERE id < 3;

-- case descriptor_of_two_columns
SELECT id, window_end FROM TABLE(TUMBLE(TABLE edges, DESCRIPTOR(ts, id), INTERVAL '10' SECOND)) WHERE id < 3;

-- case offset_in_months error
SELECT id, window_end FROM TABLE(TUMBLE(TABLE edges, DESCRIPTOR(ts), INTERVAL '1' DAY, INTERVAL '1' MONTH)) WHERE id < 3;

-- case batch_window_on_date batch error
SELECT id, window_end FROM TABLE(TUMBLE((SELECT id, CAST(ts AS DATE) AS d FROM edges), DESCRIPTOR(d), INTERVAL '1' DAY));

-- case window_with_constant_key
SELECT window_start, k, COUNT(*) FROM TABLE(TUMBLE(TABLE edges, DESCRIPTOR(ts), INTERVAL '10' SECOND)) WHERE k = 'a' GROUP BY window_start, window_end, k;

-- case window_with_start_between_equal_bounds
SELECT window_end, COUNT(*) FROM TABLE(TUMBLE(TABLE edges, DESCRIPTOR(ts), INTERVAL '10' SECOND)) WHERE window_start BETWEEN TIMESTAMP '2025-03-04 09:00:00.000' AND TIMESTAMP '2025-03-04 09:00:00.000' GROUP BY window_start, window_end;

-- case distinct_over_window_results
SELECT DISTINCT COUNT(*) FROM TABLE(TUMBLE(TABLE edges, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end;

-- case count_of_windows
SELECT COUNT(*) FROM (SELECT window_start FROM TABLE(HOP(TABLE edges, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '10' SECOND)) GROUP BY window_start, window_end);

-- case key_of_two_columns_with_name
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, CONSTRAINT pk PRIMARY KEY (id, k) NOT ENFORCED)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT id, k IS NULL FROM t WHERE id < 3;

-- case group_by_primary_key
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, PRIMARY KEY (k) NOT ENFORCED)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT k, COUNT(*), SUM(amount) FROM t GROUP BY k;

-- case group_by_primary_key_in_batch batch
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, PRIMARY KEY (k) NOT ENFORCED)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT k, COUNT(*), SUM(amount) FROM t GROUP BY k;

-- case distinct_primary_key
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, PRIMARY KEY (k) NOT ENFORCED)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT DISTINCT k FROM t;

-- case key_on_computed_column error
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, c AS id + 1, PRIMARY KEY (c) NOT ENFORCED)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT c FROM t;

-- case column_declared_null
CREATE TABLE t (id INT NULL, ts TIMESTAMP(3) NOT NULL, k STRING, amount BIGINT)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT id FROM t WHERE id < 3;

-- case table_with_only_computed_columns
CREATE TABLE t (c AS 1) WITH ('connector' = 'datagen', 'number-of-rows' = '2');
SELECT * FROM t;

-- case option_given_twice
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT)
  WITH ('format' = 'json', 'connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT id FROM t WHERE id < 3;

-- case option_key_in_capitals error
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'FORMAT' = 'csv');
SELECT id FROM t WHERE id < 3;

-- case view_with_repeated_names error
CREATE VIEW v AS SELECT id, id FROM edges;
SELECT * FROM v WHERE id < 3;

-- case view_with_too_few_names error
CREATE VIEW v (a) AS SELECT id, k FROM edges;
SELECT * FROM v;

-- case view_named_like_table error
CREATE VIEW edges AS SELECT 1 AS n;
SELECT * FROM edges;

-- case temporary_view_over_table_of_its_name error
CREATE TEMPORARY VIEW edges AS SELECT id FROM edges WHERE id < 3;
SELECT * FROM edges;

-- case view_keeps_its_star_when_table_is_replaced
CREATE VIEW v AS SELECT * FROM kept;
DROP TABLE kept;
CREATE TABLE kept (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT)
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT * FROM v WHERE amount < 3;

-- case view_with_order_by error
CREATE VIEW v AS SELECT id FROM edges ORDER BY amount;
SELECT COUNT(*) FROM v;

-- case drop_view_of_table error
DROP VIEW edges;

-- case drop_table_if_exists_of_view
CREATE VIEW v AS SELECT 1 AS n;
DROP TABLE IF EXISTS v;
SHOW VIEWS;

-- case result_of_create
CREATE VIEW v AS SELECT 1 AS n;

-- case result_of_insert
INSERT INTO kept SELECT k, amount FROM edges;

-- case insert_with_common_table_expression
INSERT INTO kept WITH w AS (SELECT k, amount FROM edges WHERE id < 3) SELECT * FROM w;
SELECT * FROM kept;

-- case insert_with_limit
INSERT INTO kept SELECT k, amount FROM edges LIMIT 2;
SELECT * FROM kept;

-- case insert_into_view error
CREATE VIEW v AS SELECT * FROM kept;
INSERT INTO v SELECT k, amount FROM edges;

-- case insert_two_rowtimes error
CREATE TABLE t (a TIMESTAMP(3), b TIMESTAMP(3)) WITH ('connector' = 'filesystem', 'path' = '${TMP}/t', 'format' = 'csv');
INSERT INTO t SELECT ts, ts FROM edges WHERE id < 3;
SELECT * FROM t;

-- case limit_zero empty
SELECT id FROM edges LIMIT 0;

-- case where_false_with_count
SELECT COUNT(*) FROM edges WHERE 1 = 0;

-- case select_without_from_aggregates
SELECT COUNT(*), MAX(1);

-- case batch_sort_of_nulls_and_nan batch ordered
SELECT x FROM (SELECT CASE id WHEN 1 THEN NULL WHEN 2 THEN SQRT(1 - id) ELSE id END AS x FROM edges WHERE id < 5) ORDER BY x;

-- case count_of_rows_that_a_constant_filters_out
SELECT COUNT(*), SUM(amount) FROM edges WHERE FALSE;

-- case count_of_rows_that_a_contradiction_filters_out
SELECT COUNT(*) FROM edges WHERE id = 1 AND id = 2;

-- case count_of_rows_compared_with_null
SELECT COUNT(*) FROM edges WHERE id = NULL;

-- case count_of_limit_zero
SELECT COUNT(*) FROM (SELECT * FROM edges LIMIT 0);

-- case distinct_primary_key_and_more
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, PRIMARY KEY (k) NOT ENFORCED) WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT DISTINCT k, id > 5 FROM t;

-- case distinct_primary_key_in_batch batch
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, PRIMARY KEY (k) NOT ENFORCED) WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT DISTINCT k FROM t;

-- case maximum_by_primary_key
CREATE TABLE t (id INT, ts TIMESTAMP(3), k STRING, amount BIGINT, PRIMARY KEY (k) NOT ENFORCED) WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_edges.csv', 'format' = 'csv');
SELECT k, MAX(amount) FROM t GROUP BY k;

-- case distinct_of_group_keys
SELECT DISTINCT k, n FROM (SELECT k, COUNT(*) AS n FROM edges GROUP BY k);
