-- customers.json, written for the shop's own types: one pass over the orders.
WITH history AS (
  SELECT o.customer_id,
    count(*) FILTER (p.category = 'equipment') / count(*) AS equipment,
    count(*) FILTER (p.category <> 'equipment' AND o.status = 'returned') AS returns,
    max(o.placed) FILTER (p.category <> 'equipment') AS latest
  FROM orders o
  JOIN customer c ON c.customer_id = o.customer_id AND o.placed < c.renewal
  JOIN product p USING (product_id)
  GROUP BY o.customer_id
)
SELECT customer_id AS id,
  CASE WHEN equipment < 0.01 THEN 5 WHEN equipment < 0.13 THEN 1 WHEN equipment IS NULL THEN 9 ELSE 0 END
  + CASE WHEN returns >= 3 THEN 5 ELSE 0 END
  + CASE WHEN renewal - latest >= 62 THEN 6 WHEN latest IS NULL THEN 2 ELSE 0 END
  + CASE WHEN plan = 'monthly' THEN 3 ELSE 0 END AS score,
  CASE WHEN score >= 11 THEN 'yes' ELSE 'no' END AS prediction
FROM customer
LEFT JOIN history USING (customer_id)
