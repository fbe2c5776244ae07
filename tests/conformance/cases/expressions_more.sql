CREATE TABLE numbers (id INT, i INT, j INT, big BIGINT, sm SMALLINT, ti TINYINT, d DECIMAL(10,2), e DECIMAL(8,4), x DOUBLE, f FLOAT, ok BOOLEAN)
  WITH ('connector'='filesystem','path'='${DATA}/expr_numbers.json','format'='json');
CREATE TABLE extremes (id INT, i INT, big BIGINT, wide DECIMAL(38,18), x DOUBLE)
  WITH ('connector'='filesystem','path'='${DATA}/expr_extremes.json','format'='json');
CREATE TABLE texts (id INT, s STRING, t STRING, n INT)
  WITH ('connector'='filesystem','path'='${DATA}/expr_text.json','format'='json');
CREATE TABLE short_texts (id INT, s VARCHAR(3), t CHAR(4))
  WITH ('connector'='filesystem','path'='${DATA}/expr_text.json','format'='json');
CREATE TABLE spellings (id INT, num STRING, moment STRING, clock STRING)
  WITH ('connector'='filesystem','path'='${DATA}/expr_odd_spellings.json','format'='json');
CREATE TABLE times (id INT, ts TIMESTAMP(3), ts2 TIMESTAMP(3), dt DATE, tm TIME(0), secs BIGINT, ms BIGINT, txt STRING, n INT)
  WITH ('connector'='filesystem','path'='${DATA}/expr_times.json','format'='json');
CREATE TABLE clock_changes (id INT, ts TIMESTAMP(3), secs BIGINT)
  WITH ('connector'='filesystem','path'='${DATA}/expr_clock_changes.json','format'='json');
CREATE TABLE layouts (id INT, spelled STRING, layout STRING)
  WITH ('connector'='filesystem','path'='${DATA}/expr_date_patterns.json','format'='json');
CREATE TABLE regexes (id INT, s STRING, expression STRING)
  WITH ('connector'='filesystem','path'='${DATA}/expr_regexes.json','format'='json');
CREATE TABLE nested (id INT, nums ARRAY<INT>, more ARRAY<INT>, tags ARRAY<STRING>, props MAP<STRING, INT>, who ROW<name STRING, age INT>, k STRING, n INT)
  WITH ('connector'='filesystem','path'='${DATA}/expr_nested.json','format'='json');

-- case small_integers_wrap_in_the_wider_type
SELECT id, ti + ti, ti + 1, sm * ti, ti / 2, -ti, i % CAST(7 AS TINYINT), ti % 1000, ROUND(ti, -1) FROM numbers;

-- case float_with_double_takes_the_first_type
SELECT id, f + x, x + f, f * 1.5, f / 2, CASE WHEN ok THEN f ELSE x END, COALESCE(f, x), COALESCE(d, f), COALESCE(f, d) FROM numbers;

-- case equality_casts_where_order_does_not
SELECT id, f = 1.1e0, f > 1.1e0, CAST(d AS DECIMAL(38,2)) = CAST(d + 0.001 AS DECIMAL(38,10)), CAST(big AS DECIMAL(38,0)) < CAST(big + 0.1 AS DECIMAL(38,18)), ti = 356, d = 12.351 FROM numbers;

-- case a_string_is_read_as_the_number_beside_it
SELECT id, i > '6.5', d > '12.349', x > '2.4', i < CAST(j AS STRING), i BETWEEN '1' AND '8' FROM numbers;

-- case number_equals_string_literal error
SELECT id FROM numbers WHERE i = '7';

-- case untyped_null_in_arithmetic error
SELECT i + NULL FROM numbers;

-- case remainder_of_a_double error
SELECT x % 2 FROM numbers;

-- case not_a_number
SELECT id, SQRT(i) > 1, SQRT(i) <> 1, GREATEST(SQRT(i), 1), LEAST(SQRT(i), 1), POWER(1, SQRT(i)), CAST(x / 0 AS BIGINT), CAST(x / 0 AS STRING) FROM numbers;

-- case rounding_infinity error
SELECT ROUND(x / j, 2) FROM numbers;

-- case decimal_chains
SELECT id, 100 * d / (e + 10), d * e * d * e * d, d / 3 / 7, (d + 1) * (1 - 0.15), ROUND(100.0 * i / NULLIF(j, 0), 1), big % 2.5, CAST(d AS DECIMAL(38,2)) * 0.92 FROM numbers;

-- case arithmetic_on_literals
SELECT 1 / 3, 1.0 / 3, 10 / 4.0, 2147483647 + 1, 5 % -3, 5.5 % 2, 1234567890123456789 * 10.0, ROUND(-0.5), ROUND(1234.5678, -2), FLOOR(-0.5);

-- case casts_of_literals
SELECT CAST(1.99 AS INT), CAST(300 AS TINYINT), CAST(1e20 AS BIGINT), CAST(1.005 AS DECIMAL(3,2)), CAST(1e10 AS STRING), CAST(' 12 ' AS INT), CAST(12345 AS VARCHAR(3)), CAST(TIMESTAMP '2024-01-01 10:00:00.987' AS TIMESTAMP(1));

-- case integers_at_their_limits
SELECT id, big * big, big / -1, i / -1, i % -1, ABS(i), ROUND(i, -1), ROUND(big, -1), big + 0.5, HEX(big) FROM extremes;

-- case wide_decimals
SELECT id, big * wide, wide / 0.003, 1 / (wide + 5), wide % 0.3, FLOOR(wide), CEIL(wide), ROUND(wide, 5), TRUNCATE(wide, 17), SIGN(wide), wide > big FROM extremes;

-- case casts_at_the_limits
SELECT id, CAST(wide AS BIGINT), CAST(wide AS DOUBLE), CAST(wide AS STRING), CAST(x AS DECIMAL(38,10)), CAST(x AS INT), CAST(x AS SMALLINT), CAST(CAST(x AS FLOAT) AS STRING), CAST(CAST(i AS FLOAT) AS STRING), CAST(CAST(big / 7 AS DOUBLE) AS STRING) FROM extremes;

-- case logarithms
SELECT id, LN(i), LOG(i), LOG(2, i), LOG2(d), LOG10(x), COT(x), E() FROM numbers;

-- case greatest_and_least
SELECT id, GREATEST(i, big), GREATEST(i, x, 1), LEAST(ti, sm), GREATEST(COALESCE(d, 0), 1.555), GREATEST(ok, FALSE), LEAST('a', 'abc') FROM numbers;

-- case odd_spellings_of_numbers
SELECT num, TRY_CAST(num AS TINYINT), TRY_CAST(num AS BIGINT), TRY_CAST(num AS DOUBLE), TRY_CAST(num AS DECIMAL(6,2)) FROM spellings;

-- case odd_spellings_of_times
SELECT moment, TRY_CAST(moment AS TIMESTAMP(6)), TO_TIMESTAMP(moment), TO_DATE(moment), UNIX_TIMESTAMP(moment), DATE_FORMAT(moment, 'yyyy-MM-dd HH:mm:ss.SSS'), clock, TRY_CAST(clock AS TIME(3)) FROM spellings;

-- case strict_patterns
SELECT spelled, layout, TO_TIMESTAMP(spelled, layout), TO_TIMESTAMP_LTZ(spelled, layout, 'Asia/Tokyo') FROM layouts;

-- case lenient_patterns
SELECT spelled, layout, UNIX_TIMESTAMP(spelled, layout), TO_DATE(spelled, layout) FROM layouts WHERE layout NOT LIKE '%[%' AND layout NOT LIKE 'u%' AND layout <> 'd/M/yy';

-- case patterns_there_and_back
SELECT id, TO_TIMESTAMP(DATE_FORMAT(ts, 'MMM d, yyyy h:mm:ss a'), 'MMM d, yyyy h:mm:ss a'), TO_TIMESTAMP(DATE_FORMAT(ts, 'yyyy年MM月dd日'), 'yyyy年MM月dd日'), TO_TIMESTAMP(DATE_FORMAT(ts, 'Mddyyyy'), 'Mddyyyy'), UNIX_TIMESTAMP(DATE_FORMAT(ts, 'dd/MMM/yyyy:HH:mm:ss') || ' +0530', 'dd/MMM/yyyy:HH:mm:ss Z'), TO_TIMESTAMP_LTZ(txt || '.123456', 'yyyy-MM-dd HH:mm:ss.SSSSSS') FROM times;

-- case rarer_pattern_letters
SET 'table.local-time-zone' = 'Europe/Berlin';
SELECT id, DATE_FORMAT(ts, 'YYYY-ww W e u Q QQQ k K G S SSSSSS y DDD'), DATE_FORMAT(ts, 'EEEE ''the'' d[ MMMMM]'), FROM_UNIXTIME(secs, 'YYYY-ww W u k K G F SSSSSS EEEEE'), FROM_UNIXTIME(secs, 'X XX XXX Z') FROM times;

-- case unquoted_letter_in_a_pattern error
SELECT DATE_FORMAT(ts, 'yyyy-MM-ddTHH') FROM times;

-- case unquoted_letter_when_reading_is_null
SELECT id, TO_TIMESTAMP(txt, 'yyyy-MM-ddTHH') FROM times;

-- case epochs_in_the_wrong_unit
SELECT id, FROM_UNIXTIME(ms), TO_TIMESTAMP(FROM_UNIXTIME(ms)), TO_TIMESTAMP_LTZ(ms, 0), FROM_UNIXTIME(ms * 1000), FROM_UNIXTIME(UNIX_TIMESTAMP(txt, 'yyyy/MM')) FROM times;

-- case epochs_with_fractions
SELECT id, TO_TIMESTAMP_LTZ(x, 0), TO_TIMESTAMP_LTZ(x, 3), TO_TIMESTAMP_LTZ(d, 0), TO_TIMESTAMP_LTZ(big, 6), TO_TIMESTAMP_LTZ(big, 1) FROM numbers;

-- case zones_in_far_years
SET 'table.local-time-zone' = 'Europe/Berlin';
SELECT id, FROM_UNIXTIME(secs + 6000000000), CAST(TO_TIMESTAMP_LTZ(secs + 60000000000, 0) AS STRING), CAST(TO_TIMESTAMP_LTZ(secs - 5000000000, 0) AS STRING) FROM times;

-- case from_unixtime_in_far_years
SET 'table.local-time-zone' = 'Europe/Berlin';
SELECT id, FROM_UNIXTIME(secs - 3000000000), FROM_UNIXTIME(secs - 5000000000), FROM_UNIXTIME(secs - 60000000000) FROM times;

-- case functions_differ_at_clock_changes
SET 'table.local-time-zone' = 'America/New_York';
SELECT id, UNIX_TIMESTAMP(CAST(ts AS STRING)), CAST(CAST(ts AS STRING) AS TIMESTAMP_LTZ(3)), CONVERT_TZ(CAST(ts AS STRING), 'America/New_York', 'UTC'), FLOOR(TO_TIMESTAMP_LTZ(secs + 36000, 0) TO DAY), EXTRACT(EPOCH FROM TO_TIMESTAMP_LTZ(secs, 0)) FROM clock_changes;

-- case convert_tz
SELECT id, CONVERT_TZ(txt, 'GMT+08:00', 'America/Los_Angeles'), CONVERT_TZ(txt, 'CET', 'GMT-5'), CONVERT_TZ(txt, '+08:00', 'Nowhere'), CONVERT_TZ(LEFT(txt, 10), 'UTC', 'UTC') FROM times;

-- case intervals_on_dates_and_times
SELECT id, dt + INTERVAL '25' HOUR, dt - INTERVAL '1' HOUR, dt + INTERVAL '1' MONTH, tm - INTERVAL '14' HOUR, ts + INTERVAL '1-2' YEAR TO MONTH, ts + n * INTERVAL '1' DAY, CAST(ts AS TIMESTAMP(0)) + INTERVAL '0.5' SECOND, CAST(n * INTERVAL '61' MINUTE AS STRING) FROM times;

-- case timestampadd_result_types
SELECT id, TIMESTAMPADD(HOUR, 1, dt), TIMESTAMPADD(QUARTER, n, dt), TIMESTAMPADD(MINUTE, n, tm), TIMESTAMPADD(MILLISECOND, 1, CAST(ts AS TIMESTAMP(0))), TIMESTAMPADD(SECOND, secs, ts) FROM times;

-- case timestampdiff_edges
SELECT id, TIMESTAMPDIFF(MILLISECOND, ts, ts2), TIMESTAMPDIFF(NANOSECOND, ts, ts2), TIMESTAMPDIFF(HOUR, dt, ts2), TIMESTAMPDIFF(MINUTE, tm, TIME '12:00:00'), TIMESTAMPDIFF(MONTH, ts, TIMESTAMP '2024-02-29 10:00:00'), TIMESTAMPDIFF(MONTH, TIMESTAMP '2024-03-31 10:00:00', ts), TIMESTAMPDIFF(YEAR, DATE '2000-02-29', dt) FROM times;

-- case timestampdiff_of_mixed_timestamps error
SELECT TIMESTAMPDIFF(SECOND, TO_TIMESTAMP_LTZ(ms, 3), ts) FROM times;

-- case rarer_units
SELECT id, EXTRACT(MICROSECOND FROM ts), EXTRACT(CENTURY FROM ts), EXTRACT(ISOYEAR FROM dt), EXTRACT(DAY FROM n * INTERVAL '25' HOUR), CEIL(ts TO WEEK), CEIL(ts TO QUARTER), FLOOR(ts TO DECADE), FLOOR(ts TO CENTURY), FLOOR(tm TO HOUR) FROM times;

-- case times_against_strings
SET 'table.local-time-zone' = 'Europe/Berlin';
SELECT id, ts = txt, dt < txt, tm > '12:00:00', ts > '2024-01-31 13:45:30.6779', ts BETWEEN '2024-01-01' AND '2024-02-29', TO_TIMESTAMP_LTZ(ms, 3) > '2024-01-01 00:30:00' FROM times;

-- case time_to_string
SELECT id, CAST(CAST(ts AS TIME(3)) AS STRING), CAST(tm AS TIMESTAMP(3)), CAST(ROW(ts, dt, tm) AS STRING), COALESCE(ts, dt) FROM times;

-- case date_format_of_a_date error
SELECT DATE_FORMAT(dt, 'yyyy/MM') FROM times;

-- case widening_a_string_never_cuts_it
SELECT id, COALESCE(s, 'none'), CASE WHEN id > 1 THEN s ELSE 'abcd' END, CAST(s AS VARCHAR(5)), CAST(s AS CHAR(3)), ARRAY[s, 'abcd'] FROM short_texts;

-- case substring_edges
SELECT id, SUBSTRING(s, -3), SUBSTRING(s, -8, 4), SUBSTRING(s, 0, 2), SUBSTRING(s, 2, n), SUBSTRING(s, POSITION(t IN s) + 1), REVERSE(s), REPEAT(t, n), ASCII(s) FROM texts;

-- case search_edges
SELECT id, POSITION('' IN s), LOCATE('o', s, n), LOCATE('k', s, 4), INSTR(s, 'o', -1, 2), INSTR(s, 'o', 1, 2), SPLIT_INDEX(s, '', 1), SPLIT_INDEX(s, 44, 1), SPLIT(s, t), STARTSWITH(s, NULL) FROM texts;

-- case padding_and_overlay_count_an_emoji_twice
SELECT id, LPAD(s, 4, '*'), RPAD(s, 8, '😀'), LPAD(s, 12, t), OVERLAY(s PLACING '#' FROM 2 FOR n), OVERLAY(s PLACING t FROM 2) FROM texts;

-- case trimming_and_joining_edges
SELECT id, TRIM(BOTH t FROM s), BTRIM(s, 'Hd '), RTRIM(s, ''), CONCAT_WS('', s, t), CONCAT_WS(',', CAST(NULL AS STRING)), LOWER(s || 'İΣ'), INITCAP(s || ' éa o''neil'), FROM_BASE64(TO_BASE64(s)), HEX(s) FROM texts;

-- case like_edges
SELECT id, s LIKE '', s LIKE '%,_,%', s LIKE t, s LIKE '__计算%', s LIKE '%\%', (s || CHR(10)) LIKE 'Hello World_', (s || CHR(10) || 'x') LIKE '%x', s SIMILAR TO '[[:ALPHA:]]+ %', s SIMILAR TO 'a.b%' FROM texts;

-- case java_regular_expressions
SELECT s, expression, REGEXP(s, expression), REGEXP_EXTRACT(s, expression), REGEXP_EXTRACT(s, expression, 1), REGEXP_REPLACE(s, expression, '#'), REGEXP_COUNT(s, expression), REGEXP_INSTR(s, expression), REGEXP_EXTRACT_ALL(s, expression) FROM regexes;

-- case everyday_regular_expressions
SELECT id, REGEXP_REPLACE(s, '^\s+|\s+$', ''), REGEXP_REPLACE(s, '[^\x00-\x7F]', '?'), REGEXP_REPLACE(s, '[\p{Punct}]', ''), REGEXP_REPLACE(s, '(?i)[a-h]', '\'), REGEXP_REPLACE(s, '[\W\d]', ''), REGEXP_EXTRACT(s, '(\d+(\.\d+)?)%', 1), REGEXP_EXTRACT(s, '[\u4e00-\u9fa5]+') FROM texts;

-- case string_function_of_a_number error
SELECT UPPER(n) FROM texts;

-- case constructors_find_a_common_type
SELECT id, ARRAY[i, d], ARRAY[i, NULL], MAP['a', i, 'bb', d, 'a', 1], ARRAY[ROW(i, 'a'), ROW(big, 'bb')], ARRAY[ARRAY[i], ARRAY[j, 1]][2][1], ROW(i, j) = ROW(7, 2) FROM numbers;

-- case nested_casts_and_comparisons
SELECT id, CAST(who AS STRING), CAST(props AS STRING), CAST(who AS ROW<a STRING, b DOUBLE>), CAST(props AS MAP<STRING, STRING>), TRY_CAST(tags AS ARRAY<INT>), nums = more, who['name'] FROM nested;

-- case a_letter_that_comes_twice_must_agree
SELECT id, TO_TIMESTAMP(txt, 'yyyy-MM-dd HH:MM:ss'), TO_TIMESTAMP(REPLACE(txt, '-', '/'), 'yyyy/mm/dd HH:mm:ss'), UNIX_TIMESTAMP(txt, 'yyyy-mm-dd HH:mm:ss') FROM times;

-- case an_optional_section_is_never_given_back
SELECT id, TO_TIMESTAMP(DATE_FORMAT(ts, 'yyyy/MM/dd.SSS'), 'yyyy/MM/dd[.S][.SSS]'), TO_TIMESTAMP(DATE_FORMAT(ts, 'yyyy/MM/dd.SSS'), 'yyyy/MM/dd[.SSS][.S]'), TO_TIMESTAMP(DATE_FORMAT(ts, 'yyyy/MM/dd HH') || 'h', 'yyyy/MM/dd[ HH[:mm]]''h''') FROM times;
