-- case csv_number_spellings
CREATE TABLE t (v STRING, t TINYINT, i INT, d DOUBLE, m DECIMAL(6,2), b BOOLEAN)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_number_spellings.csv','format'='csv','csv.ignore-parse-errors'='true');
SELECT * FROM t;

-- case csv_fractions_of_a_second
CREATE TABLE t (a TIMESTAMP(3), b TIMESTAMP(6), c TIME, d TIME(1), e TIME(3), dt DATE)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_fractions.csv','format'='csv');
SELECT * FROM t;

-- case csv_trim_spaces_and_empty_as_null
CREATE TABLE t (a STRING, b STRING)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_spaces.csv','format'='csv','csv.trim-spaces'='true','csv.empty-string-as-null'='true');
SELECT * FROM t;

-- case csv_text_after_a_closing_quote
CREATE TABLE t (head STRING, tail STRING)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_after_quote.csv','format'='csv','csv.ignore-parse-errors'='true');
SELECT * FROM t;

-- case csv_escapes
CREATE TABLE t (a STRING, b STRING)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_backslashes.csv','format'='csv','csv.escape-character'='\');
SELECT * FROM t;

-- case csv_bad_parts_of_arrays_and_rows
CREATE TABLE t (a ARRAY<INT>, r ROW<x INT, y STRING>, y BYTES, s ARRAY<STRING>)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_nested_parts.csv','format'='csv','csv.null-literal'='N','csv.ignore-parse-errors'='true');
SELECT * FROM t;

-- case csv_one_trailing_delimiter_is_allowed
CREATE TABLE t (a INT, b STRING)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_ragged.csv','format'='csv','csv.ignore-parse-errors'='true');
SELECT * FROM t;

-- case csv_surplus_and_missing_fields
CREATE TABLE t (a INT, b STRING)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_ragged.csv','format'='csv','csv.ignore-trailing-unmappable'='true','csv.fail-on-missing-columns'='true','csv.ignore-parse-errors'='true');
SELECT * FROM t;

-- case csv_short_row error
CREATE TABLE t (id INT, name STRING, qty INT)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_short_row.csv','format'='csv');
SELECT * FROM t;

-- case csv_open_quote error
CREATE TABLE t (a STRING, b STRING, c STRING)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_loose_quotes.csv','format'='csv');
SELECT * FROM t;

-- case csv_array_of_arrays error
CREATE TABLE t (a INT, b ARRAY<ARRAY<STRING>>, c STRING)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_arrays.csv','format'='csv');
SELECT * FROM t;

-- case csv_empty_arrays
CREATE TABLE t (id INT, tags ARRAY<STRING>, nums ARRAY<INT>)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_arrays.csv','format'='csv');
SELECT * FROM t;

-- case json_number_spellings
CREATE TABLE t (v STRING, t TINYINT, i INT, d DOUBLE, m DECIMAL(6,2), b BOOLEAN)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_number_spellings.json','format'='json','json.ignore-parse-errors'='true');
SELECT * FROM t;

-- case json_loose_types
CREATE TABLE t (id INT, whole INT, price DECIMAL(10,2), ratio DOUBLE, ok BOOLEAN, label STRING)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_loose_types.json','format'='json');
SELECT * FROM t;

-- case json_odd_lines
CREATE TABLE t (a INT, s STRING)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_odd_lines.json','format'='json','json.ignore-parse-errors'='true');
SELECT * FROM t;

-- case json_bad_parts_of_nested_values
CREATE TABLE t (a ARRAY<INT>, r ROW<x INT, y INT>, m MAP<STRING, INT>, y BYTES, z INT)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_bad_nested.json','format'='json','json.ignore-parse-errors'='true');
SELECT * FROM t;

-- case json_containers_as_text
CREATE TABLE t (v STRING)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_containers.json','format'='json');
SELECT * FROM t;

-- case json_containers_as_text_beside_a_decimal
CREATE TABLE t (v STRING, m DECIMAL(4,2))
  WITH ('connector'='filesystem','path'='${DATA}/fmt_containers.json','format'='json');
SELECT * FROM t;

-- case json_map_with_number_keys error
CREATE TABLE t (m MAP<INT, INT>)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_bad_nested.json','format'='json');
SELECT * FROM t;

-- case csv_sink_what_is_quoted
CREATE TABLE target (s STRING, a ARRAY<STRING>)
  WITH ('connector'='filesystem','path'='${TMP}/out','format'='csv');
INSERT INTO target SELECT s, ARRAY[s, CAST(NULL AS STRING)] FROM (VALUES ('#a'), ('a-b'), ('a;b'), ('a\b'), ('é😀'), ('a"b'), ('abcdefghijklmnopqrstuvwx'), ('abcdefghijklmnopqrstuvwxy')) AS v (s);
CREATE TABLE written (line STRING) WITH ('connector'='filesystem','path'='${TMP}/out','format'='raw');
SELECT line FROM written;

-- case csv_sink_what_is_quoted_with_semicolons
CREATE TABLE target (s STRING, a ARRAY<STRING>)
  WITH ('connector'='filesystem','path'='${TMP}/out','format'='csv','csv.field-delimiter'=';','csv.escape-character'='\','csv.null-literal'='N');
INSERT INTO target SELECT s, ARRAY[s, CAST(NULL AS STRING)] FROM (VALUES ('#a'), ('a-b'), ('a;b'), ('a\b'), ('é😀'), ('a"b'), ('abcdefghijklmnopqrstuvwx'), ('abcdefghijklmnopqrstuvwxy')) AS v (s);
CREATE TABLE written (line STRING) WITH ('connector'='filesystem','path'='${TMP}/out','format'='raw');
SELECT line FROM written;

-- case csv_sink_other_types
CREATE TABLE target (f FLOAT, y BYTES, t TIME(3), l TIMESTAMP_LTZ(3), r ROW<x INT, y STRING>, d DOUBLE, tiny DECIMAL(12,10), n DECIMAL(20,0))
  WITH ('connector'='filesystem','path'='${TMP}/out','format'='csv');
INSERT INTO target SELECT CAST(1.5 AS FLOAT), x'6869', TIME '07:08:09.120', TO_TIMESTAMP_LTZ(1500, 3),
  ROW(1, CAST(NULL AS STRING)), CAST('NaN' AS DOUBLE), -0.00000012, -12300;
CREATE TABLE written (line STRING) WITH ('connector'='filesystem','path'='${TMP}/out','format'='raw');
SELECT line FROM written;

-- case json_sink_escapes
CREATE TABLE target (s STRING, a ARRAY<STRING>)
  WITH ('connector'='filesystem','path'='${TMP}/out','format'='json');
INSERT INTO target SELECT s, ARRAY[s, CAST(NULL AS STRING)] FROM (VALUES ('#a'), ('a-b'), ('a;b'), ('a\b'), ('é😀'), ('a"b'), ('abcdefghijklmnopqrstuvwx'), ('abcdefghijklmnopqrstuvwxy')) AS v (s);
CREATE TABLE written (line STRING) WITH ('connector'='filesystem','path'='${TMP}/out','format'='raw');
SELECT line FROM written;

-- case json_sink_other_types
CREATE TABLE target (f FLOAT, y BYTES, t TIME(3), l TIMESTAMP_LTZ(3), r ROW<x INT, y STRING>, d DOUBLE, tiny DECIMAL(12,10), n DECIMAL(20,0))
  WITH ('connector'='filesystem','path'='${TMP}/out','format'='json');
INSERT INTO target SELECT CAST(1.5 AS FLOAT), x'6869', TIME '07:08:09.120', TO_TIMESTAMP_LTZ(1500, 3),
  ROW(1, CAST(NULL AS STRING)), CAST('NaN' AS DOUBLE), -0.00000012, -12300;
CREATE TABLE written (line STRING) WITH ('connector'='filesystem','path'='${TMP}/out','format'='raw');
SELECT line FROM written;

-- case json_sink_keeps_nulls_in_maps
CREATE TABLE target (m MAP<STRING, INT>, r ROW<x INT, y STRING>)
  WITH ('connector'='filesystem','path'='${TMP}/out','format'='json','json.encode.ignore-null-fields'='true');
INSERT INTO target SELECT MAP['b', CAST(NULL AS INT)], ROW(1, CAST(NULL AS STRING));
CREATE TABLE written (line STRING) WITH ('connector'='filesystem','path'='${TMP}/out','format'='raw');
SELECT line FROM written;

-- case event_time_from_fractional_seconds
CREATE TABLE t (s DOUBLE, us BIGINT, txt STRING, fine TIMESTAMP(6), event_time AS TO_TIMESTAMP_LTZ(CAST(CAST(s AS DECIMAL(25, 6)) * 1000 AS BIGINT), 3),
  WATERMARK FOR event_time AS event_time - INTERVAL '100.5' SECOND(3))
  WITH ('connector'='filesystem','path'='${DATA}/fmt_epochs.csv','format'='csv');
SELECT event_time, CURRENT_WATERMARK(event_time) AS mark FROM t;

-- case event_time_from_microseconds
CREATE TABLE t (s DOUBLE, us BIGINT, txt STRING, fine TIMESTAMP(6), event_time AS TO_TIMESTAMP_LTZ(us / 1000, 3),
  WATERMARK FOR event_time AS event_time - INTERVAL '0.001' SECOND)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_epochs.csv','format'='csv');
SELECT event_time, CURRENT_WATERMARK(event_time) AS mark FROM t;

-- case event_time_from_a_pattern
CREATE TABLE t (s DOUBLE, us BIGINT, txt STRING, fine TIMESTAMP(6), event_time AS TO_TIMESTAMP(txt, 'M/d/yyyy h:mm:ss a'),
  WATERMARK FOR event_time AS event_time - INTERVAL '400' DAY(3))
  WITH ('connector'='filesystem','path'='${DATA}/fmt_epochs.csv','format'='csv');
SELECT event_time, CURRENT_WATERMARK(event_time) AS mark FROM t;

-- case event_time_from_a_finer_timestamp
CREATE TABLE t (s DOUBLE, us BIGINT, txt STRING, fine TIMESTAMP(6), event_time AS CAST(fine AS TIMESTAMP(3)),
  WATERMARK FOR event_time AS event_time - INTERVAL '100' MINUTE(3))
  WITH ('connector'='filesystem','path'='${DATA}/fmt_epochs.csv','format'='csv');
SELECT event_time, CURRENT_WATERMARK(event_time) AS mark FROM t;

-- case event_time_with_a_four_digit_delay
CREATE TABLE t (s DOUBLE, us BIGINT, txt STRING, fine TIMESTAMP(6), event_time AS CAST(fine AS TIMESTAMP(3)),
  WATERMARK FOR event_time AS event_time - 1000 * INTERVAL '1' SECOND)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_epochs.csv','format'='csv');
SELECT event_time, CURRENT_WATERMARK(event_time) AS mark FROM t;

-- case event_time_with_a_delay_of_years
CREATE TABLE t (s DOUBLE, us BIGINT, txt STRING, fine TIMESTAMP(6), event_time AS CAST(fine AS TIMESTAMP(3)),
  WATERMARK FOR event_time AS event_time - 1000 * INTERVAL '1' DAY)
  WITH ('connector'='filesystem','path'='${DATA}/fmt_epochs.csv','format'='csv');
SELECT event_time, CURRENT_WATERMARK(event_time) AS mark FROM t;

-- case event_time_with_a_delay_of_100_hours
CREATE TABLE t (s DOUBLE, us BIGINT, txt STRING, fine TIMESTAMP(6), event_time AS CAST(fine AS TIMESTAMP(3)),
  WATERMARK FOR event_time AS event_time - INTERVAL '100' HOUR(3))
  WITH ('connector'='filesystem','path'='${DATA}/fmt_epochs.csv','format'='csv');
SELECT event_time, CURRENT_WATERMARK(event_time) AS mark FROM t;
