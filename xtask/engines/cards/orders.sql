-- orders.json, written for the shop's own types: windows over the totals of each day.
WITH by_product AS (
  SELECT product_id, placed,
    sum(count(*)) OVER week AS sold,
    sum(sum(total)) OVER month / sum(count(*)) OVER month AS mean,
    max(max(total)) OVER week AS highest
  FROM orders
  GROUP BY product_id, placed
  WINDOW
    week AS (PARTITION BY product_id ORDER BY placed RANGE BETWEEN INTERVAL 7 DAYS PRECEDING AND INTERVAL 1 DAY PRECEDING),
    month AS (PARTITION BY product_id ORDER BY placed RANGE BETWEEN INTERVAL 30 DAYS PRECEDING AND INTERVAL 1 DAY PRECEDING)
),
by_customer AS (
  SELECT customer_id, placed,
    lag(avg(total)) OVER days AS latest,
    sum(count(*)) OVER (days RANGE BETWEEN INTERVAL 90 DAYS PRECEDING AND INTERVAL 1 DAY PRECEDING) AS bought
  FROM orders
  GROUP BY customer_id, placed
  WINDOW days AS (PARTITION BY customer_id ORDER BY placed)
)
SELECT order_id AS id,
  CASE WHEN sold >= 100 THEN 3 WHEN sold >= 10 THEN 1 ELSE 0 END
  + CASE WHEN mean >= 47 THEN 4 WHEN mean >= 45 THEN 2 WHEN mean IS NULL THEN 1 ELSE 0 END
  + CASE WHEN highest >= 89 THEN 2 WHEN highest >= 60 THEN 1 WHEN highest IS NULL THEN 3 ELSE 0 END
  + CASE WHEN latest >= 60 THEN 5 WHEN latest >= 30 THEN 2 WHEN latest IS NULL THEN 1 ELSE 0 END
  + CASE WHEN bought >= 8 THEN 0 WHEN bought >= 3 THEN 1 ELSE 4 END
  + CASE WHEN category <> 'snacks' THEN 2 ELSE 0 END AS score,
  CASE WHEN score >= 10 THEN 'returned' ELSE 'kept' END AS prediction
FROM orders
JOIN product USING (product_id)
JOIN by_product USING (product_id, placed)
JOIN by_customer USING (customer_id, placed)
