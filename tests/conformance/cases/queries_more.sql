-- The corners of window functions and of plain queries: their syntax, their names, and what Flink refuses.
CREATE TABLE orders (
  id INT,
  ts TIMESTAMP(3),
  shop STRING,
  buyer STRING,
  qty INT,
  price DECIMAL(10, 2),
  weight DOUBLE,
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH (
  'connector' = 'filesystem',
  'path' = '${DATA}/time_orders.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

-- Instants around midnight in Shanghai and New York, and around both clock changes of 2025.
CREATE TABLE logins (
  id INT,
  epoch_ms BIGINT,
  points INT,
  ts AS TO_TIMESTAMP_LTZ(epoch_ms, 3),
  WATERMARK FOR ts AS ts - INTERVAL '1' HOUR
) WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_zones.csv', 'format' = 'csv');

-- case batch_ltz batch
SET 'table.local-time-zone' = 'America/New_York';
SELECT window_start, window_end, window_time, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE logins, DESCRIPTOR(ts), INTERVAL '1' DAY)) GROUP BY window_start, window_end, window_time;

-- case batch_null_time batch
SELECT id, window_start FROM TABLE(TUMBLE((SELECT id, CASE WHEN id > 2 THEN ts END AS t FROM orders WHERE id < 6), DESCRIPTOR(t), INTERVAL '10' SECOND));

-- case batch_micro batch
SELECT t, window_start, window_time FROM TABLE(TUMBLE((SELECT CAST(ts AS TIMESTAMP(6)) AS t FROM orders WHERE id < 3), DESCRIPTOR(t), INTERVAL '10' SECOND));

-- case batch_hop_odd batch
SELECT window_start, COUNT(*) FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '4' SECOND, INTERVAL '10' SECOND)) GROUP BY window_start, window_end;

-- case cumulate_odd_rows error
SELECT id, window_end FROM TABLE(CUMULATE(TABLE orders, DESCRIPTOR(ts), INTERVAL '4' SECOND, INTERVAL '10' SECOND));

-- case hop_big_offset
SELECT window_start, COUNT(*) FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '10' SECOND, INTERVAL '26' SECOND)) GROUP BY window_start, window_end;

-- case cumulate_big_offset
SELECT window_start, window_end, COUNT(*) FROM TABLE(CUMULATE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '20' SECOND, INTERVAL '-46' SECOND)) GROUP BY window_start, window_end;

-- case tumble_big_offset_rows error
SELECT id, window_start FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '26' SECOND));

-- case named_offset
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(DATA => TABLE orders, TIMECOL => DESCRIPTOR(ts), SIZE => INTERVAL '10' SECOND, `OFFSET` => INTERVAL '3' SECOND)) GROUP BY window_start, window_end;

-- case named_offset_bare error
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(DATA => TABLE orders, TIMECOL => DESCRIPTOR(ts), SIZE => INTERVAL '10' SECOND, OFFSET => INTERVAL '3' SECOND)) GROUP BY window_start, window_end;

-- case named_lower error
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(data => TABLE orders, timecol => DESCRIPTOR(ts), size => INTERVAL '10' SECOND)) GROUP BY window_start, window_end;

-- case named_reordered
SELECT window_start, COUNT(*) FROM TABLE(HOP(DATA => TABLE orders, TIMECOL => DESCRIPTOR(ts), SIZE => INTERVAL '20' SECOND, SLIDE => INTERVAL '10' SECOND)) GROUP BY window_start, window_end;

-- case named_data_last error
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(SIZE => INTERVAL '20' SECOND, TIMECOL => DESCRIPTOR(ts), DATA => TABLE orders)) GROUP BY window_start, window_end;

-- case named_mixed error
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), SIZE => INTERVAL '20' SECOND)) GROUP BY window_start, window_end;

-- case interval_three_digits error
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '100' SECOND)) GROUP BY window_start, window_end;

-- case interval_forms
SELECT ts + INTERVAL '100' SECOND(3), ts + INTERVAL '1:30' MINUTE TO SECOND, ts + INTERVAL -'1 2:03:04.5' DAY TO SECOND, ts + INTERVAL '1' WEEK, ts + INTERVAL '1' QUARTER, ts + INTERVAL '1-2' YEAR TO MONTH, ts + INTERVAL '0.0015' SECOND FROM orders WHERE id = 1;

-- case interval_number
SELECT ts + INTERVAL 5 SECOND FROM orders WHERE id = 1;

-- case interval_number_size error
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL 20 SECOND)) GROUP BY window_start, window_end;

-- case interval_times_size error
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND * 2)) GROUP BY window_start, window_end;

-- case interval_millis error
SELECT ts + INTERVAL '5' MILLISECOND FROM orders WHERE id = 1;

-- case interval_fraction_minute error
SELECT ts + INTERVAL '1.5' MINUTE FROM orders WHERE id = 1;

-- case bang_equal error
SELECT id FROM orders WHERE id != 1 AND id < 3;

-- case group_ordinal error
SELECT shop, COUNT(*) FROM orders GROUP BY 1;

-- case having_alias error
SELECT shop, COUNT(*) AS n FROM orders GROUP BY shop HAVING n > 1;

-- case duplicate_names
SELECT id, id, qty AS id, id AS id0, * FROM orders WHERE id = 1;

-- case expr_names
SELECT *, id + 1, (id), o.qty, 5 FROM orders o WHERE id = 1;

-- case bare_null error
SELECT NULL AS n FROM orders WHERE id = 1;

-- case string_alias error
SELECT id AS 'x' FROM orders WHERE id = 1;

-- case distinct_windows
SELECT DISTINCT window_start, window_end, buyer FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) WHERE buyer = 'eve' OR id = 1;

-- case group_by_rowtime_too
SELECT window_start, ts, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) WHERE buyer = 'eve' OR id = 1 GROUP BY window_start, window_end, ts;

-- case rowtime_after_tvf
SELECT id, CURRENT_WATERMARK(ts), CURRENT_WATERMARK(window_time) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) WHERE id < 3;

-- case window_twice error
SELECT * FROM TABLE(TUMBLE((SELECT * FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND))), DESCRIPTOR(window_time), INTERVAL '20' SECOND)) WHERE id = 1;

-- case two_level_same_window
SELECT window_start, SUM(n) FROM (SELECT window_start, window_end, shop, COUNT(*) n FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, shop) GROUP BY window_start, window_end;

-- case last_value_cumulate error
SELECT window_end, LAST_VALUE(id) FROM TABLE(CUMULATE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '20' SECOND)) GROUP BY window_start, window_end;

-- case first_value_timestamp
SELECT shop, FIRST_VALUE(ts), LAST_VALUE(price) FROM orders WHERE id < 3 GROUP BY shop;

-- case sum_of_text error
SELECT SUM(CAST(id AS STRING)), AVG(CAST(id AS STRING)) FROM orders WHERE id < 3;

-- case branches
SELECT CASE WHEN id = 1 THEN 'a' ELSE 'long' END || '|', IF(id = 1, 'a', 'long') || '|', IFNULL(qty, 2.5), IF(id = 1, qty, price), COALESCE(qty, price), NULLIF(qty, 1.5), IFNULL(price, 0) FROM orders WHERE id < 3;

-- case case_mixed error
SELECT CASE WHEN id = 1 THEN 'a' ELSE id END FROM orders WHERE id < 3;

-- case if_mixed error
SELECT IF(id = 1, 'a', id) FROM orders WHERE id < 3;

-- case coalesce_mixed error
SELECT COALESCE(shop, 0) FROM orders WHERE id < 3;

-- case if_null error
SELECT IF(id = 1, NULL, id) FROM orders WHERE id < 3;

-- case in_mixed
SELECT id IN ('1', '2'), shop IN (1, 2), ts BETWEEN '2025-03-04' AND '2025-03-05' FROM orders WHERE id < 3;

-- case literal_types error
SELECT -2147483648, 2147483648, 1., .5, 00.10, 99999999999999999999, 0.0, 1e0, -0.05, '', TIME '01:02:03.45', TIMESTAMP '2024-01-01 00:00:00.120', 'a' || 'b';

-- case short_timestamp_literal
SELECT TIMESTAMP '2024-1-1', DATE '2024-1-1', TIMESTAMP '2024-01-01 1:2:3';

-- case values_names error
SELECT * FROM (VALUES (1, 'a'), (2.5, 'bcd'), (NULL, NULL));

-- case count_forms error
SELECT COUNT(1), COUNT(), COUNT(NULL), COUNT(id, qty) FROM orders WHERE id < 3;

-- case chained_compare
SELECT id = 1 = TRUE, id < 2 IS TRUE, NOT id = 1 IS NULL FROM orders WHERE id = 1;

-- case literal_types_in_range
SELECT -2147483648, 2147483648, 1., .5, 00.10, 0.0, 1e0, -0.05, '', TIME '01:02:03.45', TIMESTAMP '2024-01-01 00:00:00.120', 'a' || 'b', U&'\4e2d', -(-1), 1 - -1;

-- case small_decimal_literal_arithmetic
SELECT price * 0.05, qty / 0.5, price + .5, price / 0.001 FROM orders WHERE id < 3;

-- case values_with_row_keyword
SELECT * FROM (VALUES ROW(1, 'a'), ROW(2.5, 'bcd')) AS v (n, s) WHERE s <> 'x';

-- case values_of_one_column
VALUES 1, 2;

-- case count_of_constants
SELECT COUNT(1), COUNT(ALL qty), COUNT(DISTINCT 1), SUM(2), MAX('a') FROM orders WHERE id < 4;

-- case count_without_arguments error
SELECT COUNT() FROM orders WHERE id < 3;

-- case hop_filtered_on_window_end
SELECT window_end, shop, COUNT(DISTINCT buyer), SUM(price) FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '15' SECOND)) WHERE window_end > TIMESTAMP '2025-03-04 09:00:20' GROUP BY window_start, window_end, shop;

-- case cumulate_aggregate_of_window_column
SELECT window_end, MAX(TIMESTAMPDIFF(SECOND, ts, window_end)), COUNT(DISTINCT buyer) FROM TABLE(CUMULATE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '40' SECOND)) GROUP BY window_start, window_end;

-- case hop_grouped_by_start_only
SELECT window_start, COUNT(*) FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '15' SECOND)) GROUP BY window_start;

-- case tumble_grouped_by_end_and_time
SELECT window_end, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_end, window_time;

-- case tumble_through_view_with_renamed_bounds
CREATE VIEW w AS SELECT window_start AS s, window_end AS e, qty * 2 AS q, shop FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) WHERE qty > 1;
SELECT s, shop, SUM(q) FROM w GROUP BY s, e, shop;

-- case tumble_grouped_by_cast_bounds
SELECT CAST(window_start AS STRING) AS s, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY CAST(window_start AS STRING), window_end;

-- case tumble_grouped_by_expression_of_bound_too
SELECT SECOND(window_start) AS s, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, SECOND(window_start);

-- case tumble_with_equal_start
SELECT window_end, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) WHERE window_start = TIMESTAMP '2025-03-04 09:00:00.000' GROUP BY window_start, window_end;

-- case tumble_having_on_key_and_bound
SELECT window_start, shop, SUM(qty) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, shop HAVING shop = 'north' AND window_end < TIMESTAMP '2025-03-04 09:01:00' AND COUNT(*) > 1;

-- case tumble_first_last_and_listagg
SELECT window_start, FIRST_VALUE(buyer), LAST_VALUE(price), LISTAGG(buyer), LISTAGG(DISTINCT shop) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end;

-- case hop_min_max_of_every_type
SELECT window_start, MIN(shop), MAX(ts), MIN(weight), MAX(price * price * price), MIN(qty > 2), MAX(CAST(ts AS DATE)) FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '15' SECOND)) GROUP BY window_start, window_end;

-- case cumulate_distinct_sums_by_key
SELECT window_end, shop, SUM(DISTINCT qty), AVG(DISTINCT price), COUNT(DISTINCT weight) FROM TABLE(CUMULATE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '40' SECOND)) GROUP BY window_start, window_end, shop;

-- case hop_with_equal_slide_and_size
SELECT window_start, COUNT(*) FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '10' SECOND)) GROUP BY window_start, window_end;

-- case hop_rows_with_gaps
SELECT id, window_start FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '20' SECOND, INTERVAL '5' SECOND));

-- case hop_with_swapped_intervals error
SELECT COUNT(*) FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '20' SECOND, INTERVAL '5' SECOND)) GROUP BY window_start, window_end;

-- case hop_in_new_york
SET 'table.local-time-zone' = 'America/New_York';
SELECT window_start, window_time, COUNT(*), SUM(points) FROM TABLE(HOP(TABLE logins, DESCRIPTOR(ts), INTERVAL '30' MINUTE, INTERVAL '2' HOUR)) GROUP BY window_start, window_end, window_time;

-- case cumulate_in_new_york
SET 'table.local-time-zone' = 'America/New_York';
SELECT window_start, window_end, COUNT(*) FROM TABLE(CUMULATE(TABLE logins, DESCRIPTOR(ts), INTERVAL '1' HOUR, INTERVAL '1' DAY)) GROUP BY window_start, window_end;

-- case hop_rows_in_new_york
SET 'table.local-time-zone' = 'America/New_York';
SELECT id, window_start, window_time FROM TABLE(HOP(TABLE logins, DESCRIPTOR(ts), INTERVAL '1' HOUR, INTERVAL '2' HOUR));

-- case assigned_windows_in_tokyo
SET 'table.local-time-zone' = 'Asia/Tokyo';
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE logins, DESCRIPTOR(ts), INTERVAL '1' HOUR)) WHERE HOUR(window_start) <> 3 GROUP BY window_start, window_end;

-- case cascade_in_new_york
SET 'table.local-time-zone' = 'America/New_York';
CREATE VIEW hours AS SELECT window_time AS t, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE logins, DESCRIPTOR(ts), INTERVAL '1' HOUR)) GROUP BY window_start, window_end, window_time;
SELECT window_start, SUM(n), MAX(n) FROM TABLE(TUMBLE(TABLE hours, DESCRIPTOR(t), INTERVAL '1' DAY)) GROUP BY window_start, window_end;

-- case window_on_time_of_unaggregated_window error
CREATE VIEW w AS SELECT window_time AS t, qty FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND));
SELECT window_start, SUM(qty) FROM TABLE(TUMBLE(TABLE w, DESCRIPTOR(t), INTERVAL '20' SECOND)) GROUP BY window_start, window_end;

-- case window_on_rowtime_of_unaggregated_window error
CREATE VIEW w AS SELECT ts, qty FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '15' SECOND));
SELECT window_start, SUM(qty) FROM TABLE(TUMBLE(TABLE w, DESCRIPTOR(ts), INTERVAL '20' SECOND)) GROUP BY window_start, window_end;

-- case window_over_limit
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE((SELECT * FROM orders LIMIT 9), DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end;

-- case window_over_distinct error
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE((SELECT DISTINCT ts, shop FROM orders), DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end;

-- case totals_over_windows changelog
SELECT shop, SUM(n), COUNT(*) FROM (SELECT shop, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) WHERE shop = 'north' GROUP BY window_start, window_end, shop) GROUP BY shop;

-- case window_size_in_days_and_hours
SELECT window_start, window_end, COUNT(*) FROM TABLE(TUMBLE(TABLE logins, DESCRIPTOR(ts), INTERVAL '1 12' DAY TO HOUR, INTERVAL -'8' HOUR)) GROUP BY window_start, window_end;

-- case window_size_in_weeks
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE logins, DESCRIPTOR(ts), INTERVAL '1' WEEK)) GROUP BY window_start, window_end;

-- case window_of_hundred_days
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE logins, DESCRIPTOR(ts), INTERVAL '100' DAY(3))) GROUP BY window_start, window_end;

-- case table_argument_in_brackets error
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE(orders), DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end;

-- case table_argument_without_keyword error
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end;

-- case qualified_by_windowed_table error
SELECT orders.id FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND));

-- case descriptor_with_qualifier error
SELECT id FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(orders.ts), INTERVAL '10' SECOND));

-- case batch_cumulate_with_distinct batch
SELECT window_end, COUNT(DISTINCT buyer), AVG(price) FROM TABLE(CUMULATE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '40' SECOND)) GROUP BY window_start, window_end;

-- case batch_hop_last_value batch
SELECT window_end, LAST_VALUE(shop) FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '15' SECOND)) WHERE shop = 'north' GROUP BY window_start, window_end;

-- case batch_order_by_alias_ordinal_and_hidden batch ordered
SELECT shop AS buyer, qty FROM orders ORDER BY buyer DESC NULLS FIRST, 2, -id LIMIT 8 OFFSET 1;

-- case batch_order_by_aggregate batch ordered
SELECT buyer FROM orders GROUP BY buyer ORDER BY SUM(price) DESC, buyer FETCH FIRST 3 ROWS ONLY;

-- case batch_distinct batch
SELECT DISTINCT shop, qty > 2 FROM orders;

-- case batch_current_watermark batch error
SELECT CURRENT_WATERMARK(ts) FROM orders;

-- case limit_in_streaming ordered
SELECT id FROM orders LIMIT 3;

-- case limit_with_offset_in_streaming ordered
SELECT id FROM orders LIMIT 3 OFFSET 2;

-- case order_by_in_subquery
SELECT COUNT(*) FROM (SELECT id FROM orders ORDER BY qty);

-- case filter_guards_division_in_subquery
SELECT x FROM (SELECT 100 / (id - 2) AS x, id FROM orders) WHERE id > 2 AND id < 6;

-- case unused_failing_column
SELECT id FROM (SELECT id, CAST(shop AS INT) AS bad FROM orders) WHERE id < 3;

-- case unused_aggregate_does_not_update changelog
SELECT shop FROM (SELECT shop, COUNT(*) AS n FROM orders GROUP BY shop);

-- case having_without_group changelog
SELECT COUNT(*) FROM orders WHERE id < 6 HAVING SUM(qty) > 3;

-- case group_by_empty_brackets
SELECT COUNT(*) FROM orders GROUP BY ();

-- case group_by_double_with_nan_and_zero
SELECT x, COUNT(*), MAX(x), MIN(SQRT(id - 2)) FROM (SELECT id, (weight - weight) / (MOD(id, 3) - 1) AS x FROM orders) GROUP BY x;

-- case distinct_sum_over_updates changelog
SELECT SUM(DISTINCT n), AVG(total) FROM (SELECT buyer, COUNT(*) AS n, SUM(price) AS total FROM orders WHERE id < 9 GROUP BY buyer);

-- case avg_of_wide_decimal
SELECT shop, AVG(CAST(price AS DECIMAL(38, 10))), SUM(CAST(price AS DECIMAL(30, 1))), AVG(CAST(weight AS FLOAT)) FROM orders GROUP BY shop;

-- case qualified_names
SELECT default_catalog.default_database.orders.id, default_database.orders.qty, orders.* FROM default_database.orders WHERE orders.id = 1;

-- case names_given_twice_in_subquery error
SELECT * FROM (SELECT id, id FROM orders WHERE id = 1);

-- case with_shadows_table_and_names_columns
WITH orders (n) AS (SELECT id + 1 FROM orders), small AS (SELECT * FROM orders WHERE n < 4) SELECT * FROM small;

-- case view_with_column_names
CREATE VIEW v (a, b) COMMENT 'two' AS SELECT id, shop FROM orders;
SELECT b, a FROM v WHERE a < 3;

-- case chinese_names
SELECT id AS 编号, shop AS `商店 名` FROM orders AS 订单 WHERE 订单.id = 1;

-- case double_quoted_name error
SELECT "id" FROM orders;

-- case reserved_word_as_alias error
SELECT id AS value FROM orders;

-- case trailing_comma error
SELECT id, FROM orders;

-- case where_after_group_by error
SELECT shop FROM orders GROUP BY shop WHERE id > 1;

-- case select_top error
SELECT TOP 3 id FROM orders;

-- case limit_with_comma error
SELECT id FROM orders LIMIT 1, 2;

-- case in_with_number_and_text error
SELECT id, id IN ('01', '2'), price IN ('10.5'), shop IN ('north', 2), ts IN ('2025-03-04 09:00:01') FROM orders WHERE id < 3;

-- case simple_case_with_text_for_number error
SELECT CASE id WHEN '1' THEN 'one' ELSE 'more' END FROM orders WHERE id < 3;

-- case row_in_list
SELECT id FROM orders WHERE (id, shop) IN ((1, 'north'), (2, 'north'));

-- case concatenation_binds_like_multiplication
SELECT shop || 'x' = 'northx', - id * 2 + 1, id BETWEEN 1 AND 2 = TRUE FROM orders WHERE id = 1;

-- case insert_bare_null_and_cast error
CREATE TABLE t (a BIGINT, b STRING, c DOUBLE, d TIMESTAMP(0)) WITH ('connector' = 'filesystem', 'path' = '${TMP}/out', 'format' = 'json');
INSERT INTO t SELECT id, NULL, price, ts FROM orders WHERE id < 3;
SELECT * FROM t;

-- case insert_values_with_bare_null error
CREATE TABLE t (a INT, b STRING) WITH ('connector' = 'filesystem', 'path' = '${TMP}/out', 'format' = 'json');
INSERT INTO t VALUES (1, NULL), (NULL, 'x');
SELECT * FROM t;

-- case insert_bigint_into_int error
CREATE TABLE t (a INT, b FLOAT, c DECIMAL(3, 0)) WITH ('connector' = 'filesystem', 'path' = '${TMP}/out', 'format' = 'json');
INSERT INTO t SELECT CAST(id AS BIGINT), weight, weight FROM orders WHERE id < 3;
SELECT * FROM t;

-- case insert_number_into_text error
CREATE TABLE t (a STRING) WITH ('connector' = 'filesystem', 'path' = '${TMP}/out', 'format' = 'json');
INSERT INTO t SELECT id FROM orders WHERE id < 3;
SELECT * FROM t;

-- case insert_text_literal_into_timestamp error
CREATE TABLE t (a TIMESTAMP(3)) WITH ('connector' = 'filesystem', 'path' = '${TMP}/out', 'format' = 'json');
INSERT INTO t VALUES ('2024-01-01 00:00:00');
SELECT * FROM t;

-- case insert_distinct_into_files error
CREATE TABLE t (a STRING) WITH ('connector' = 'filesystem', 'path' = '${TMP}/out', 'format' = 'json');
INSERT INTO t SELECT DISTINCT shop FROM orders;
SELECT * FROM t;

-- case insert_windows_into_files
CREATE TABLE t (s TIMESTAMP(3), e TIMESTAMP_LTZ(3), n BIGINT) WITH ('connector' = 'filesystem', 'path' = '${TMP}/out', 'format' = 'json');
INSERT INTO t SELECT window_start, window_end, COUNT(*) FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '15' SECOND)) GROUP BY window_start, window_end;
SELECT * FROM t;

-- case tumble_with_equal_start_of_other_precision
SELECT window_end, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) WHERE window_start = TIMESTAMP '2025-03-04 09:00:00' GROUP BY window_start, window_end;

-- case tumble_with_equal_end_as_text
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) WHERE qty > 0 AND '2025-03-04 09:00:10' = window_end GROUP BY window_start, window_end;

-- case tumble_having_equal_start
SELECT window_end, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end HAVING window_start = TIMESTAMP '2025-03-04 09:00:00.000';

-- case tumble_with_equal_start_outside
SELECT * FROM (SELECT window_start, window_end, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end) WHERE window_start = TIMESTAMP '2025-03-04 09:00:00.000';

-- case tumble_with_start_in_list
SELECT window_end, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) WHERE window_start IN (TIMESTAMP '2025-03-04 09:00:00.000', TIMESTAMP '2025-03-04 09:00:10.000') GROUP BY window_start, window_end;

-- case tumble_with_start_in_list_of_one
SELECT window_end, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) WHERE window_start IN (TIMESTAMP '2025-03-04 09:00:00.000') GROUP BY window_start, window_end;

-- case insert_bare_null_with_column_list error
CREATE TABLE t (a INT, b STRING) WITH ('connector' = 'filesystem', 'path' = '${TMP}/out', 'format' = 'json');
INSERT INTO t (a, b) VALUES (1, NULL);
SELECT * FROM t;

-- case insert_bare_null_with_partial_list error
CREATE TABLE t (a INT, b STRING, c INT) WITH ('connector' = 'filesystem', 'path' = '${TMP}/out', 'format' = 'json');
INSERT INTO t (a, b) SELECT 1, NULL;
SELECT * FROM t;

-- case insert_values_of_mixed_scale
CREATE TABLE t (a DOUBLE, b STRING, c DECIMAL(5, 1)) WITH ('connector' = 'filesystem', 'path' = '${TMP}/out', 'format' = 'json');
INSERT INTO t VALUES (1, 'a', 1), (2.5, 'long', 2.25);
SELECT * FROM t;

-- case in_with_text_for_numbers
SELECT id, id IN ('01', '2'), price IN ('10.5'), ts IN ('2025-03-04 09:00:01') FROM orders WHERE id < 3;

-- case in_with_numbers_for_text
SELECT s IN (1, 2), s IN (1) FROM (VALUES '01', '1', '2.0') AS v (s);

-- case maximum_over_distinct
SELECT MAX(qty) FROM (SELECT DISTINCT qty FROM orders);

-- case limit_over_distinct
SELECT DISTINCT shop FROM orders LIMIT 2;

-- case interval_of_four_digits error
SELECT ts + INTERVAL '1000' SECOND(4) FROM orders WHERE id = 1;

-- case interval_of_four_digits_in_days error
SELECT ts + INTERVAL '1000' DAY(4) FROM orders WHERE id = 1;

-- case interval_of_four_digits_in_months
SELECT ts + INTERVAL '1000' MONTH(4) FROM orders WHERE id = 1;

-- case interval_with_four_digits_declared error
SELECT ts + INTERVAL '5' MINUTE(4) FROM orders WHERE id = 1;

-- case window_size_of_four_digits
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1001' SECOND(4))) GROUP BY window_start, window_end;

-- case window_rows_with_size_of_four_digits
SELECT window_start FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1001' SECOND(4))) WHERE id = 1;

-- case window_size_in_days_to_seconds
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '0 00:16:41.5' DAY TO SECOND)) GROUP BY window_start, window_end;

-- case watermark_delay_of_four_digits error
CREATE TABLE t (ts TIMESTAMP(3), k STRING, amount BIGINT, WATERMARK FOR ts AS ts - INTERVAL '1000' SECOND(4))
  WITH ('connector' = 'filesystem', 'path' = '${DATA}/time_before_epoch.csv', 'format' = 'csv');
SELECT k FROM t;
