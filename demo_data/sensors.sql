-- %% md
-- **Sensors in three rooms.** The cold store goes offline at 12:52 and sends its backlog at 13:14.

-- %%
CREATE TABLE readings (
  sensor STRING, celsius DOUBLE, watt_hours INT, read_at TIMESTAMP(3),
  WATERMARK FOR read_at AS read_at - INTERVAL '2' MINUTE
) WITH ('connector' = 'filesystem', 'path' = 'sensors.csv', 'format' = 'csv');

-- %% md
-- `CUMULATE` reports the hour so far, every 10 minutes. Backlog from the first hour is dropped, because its last window has fired.
-- Backlog from the second hour misses one report and counts in the rest.

-- %%
SELECT window_start, window_end, sensor, SUM(watt_hours) AS watt_hours
FROM TABLE(CUMULATE(TABLE readings, DESCRIPTOR(read_at), INTERVAL '10' MINUTE, INTERVAL '1' HOUR))
GROUP BY window_start, window_end, sensor;

-- %% md
-- All keys share one watermark, so the other rooms close the cold store's windows while it is away: see the gap in the chart.
-- In batch mode no row is late, and the gap fills.

-- %%
SELECT window_start, window_end, sensor, ROUND(AVG(celsius), 1) AS mean_celsius, MAX(celsius) AS max_celsius
FROM TABLE(TUMBLE(TABLE readings, DESCRIPTOR(read_at), INTERVAL '5' MINUTE))
GROUP BY window_start, window_end, sensor;
