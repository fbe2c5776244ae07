-- %% md
-- **A stream that never ends.** `datagen` makes four orders a second, each stamped up to 6 seconds in the past.
-- The watermark waits only 3 seconds, so some are dropped. The job runs until you stop it, here or on the Jobs page.

-- %%
CREATE TABLE orders (
  till INT, amount INT, order_time TIMESTAMP_LTZ(3),
  WATERMARK FOR order_time AS order_time - INTERVAL '3' SECOND
) WITH (
  'connector' = 'datagen', 'rows-per-second' = '4',
  'fields.till.min' = '1', 'fields.till.max' = '3',
  'fields.amount.min' = '5', 'fields.amount.max' = '120',
  'fields.order_time.max-past' = '6 s'
);

-- %%
SELECT window_start, window_end, till, COUNT(*) AS orders, SUM(amount) AS takings
FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(order_time), INTERVAL '5' SECOND))
GROUP BY window_start, window_end, till;
