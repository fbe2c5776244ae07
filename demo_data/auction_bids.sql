-- %% md
-- **Which lot is hot?** Bids arrive as JSON lines. Those from the app can be held up for most of a minute.

-- %%
CREATE TABLE bids (
  lot STRING, bidder_id INT, price DECIMAL(8, 2), channel STRING, bid_time TIMESTAMP(3),
  WATERMARK FOR bid_time AS bid_time - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 'auction_bids.json', 'format' = 'json');

-- %% md
-- The last 45 seconds, every 15 seconds, so each bid belongs to three windows. It is dropped only once all three have fired.

-- %%
SELECT window_start, window_end, lot, COUNT(*) AS bids, MAX(price) AS best_bid
FROM TABLE(HOP(TABLE bids, DESCRIPTOR(bid_time), INTERVAL '15' SECOND, INTERVAL '45' SECOND))
GROUP BY window_start, window_end, lot;

-- %% md
-- The standing of each lot is an updating result. Compare the table with its changelog.

-- %%
SELECT lot, MAX(price) AS best_bid, COUNT(DISTINCT bidder_id) AS bidders
FROM bids
GROUP BY lot;
