-- A synthetic shop with a million customers and 20 million orders. Those who churn return more of their orders.
CREATE UNLOGGED TABLE product AS
SELECT i AS product_id, (ARRAY['food', 'toy', 'book', 'tool'])[i % 4 + 1] AS kind, 1 + i % 97 AS price
FROM generate_series(1, 5000) AS i;

CREATE UNLOGGED TABLE customer AS
SELECT i AS customer_id, 18 + abs(hashint4(-i) % 60) AS age, DATE '2024-07-01' + i % 180 AS renewal,
       hashint4(i) % 4 = 0 AS churned
FROM generate_series(1, 1000000) AS i;

CREATE UNLOGGED TABLE orders AS
SELECT i AS order_id, customer_id, 1 + abs(hashint4(-i) % 5000) AS product_id,
       DATE '2023-01-01' + i / 27400 AS placed, 1 + abs(hashint4(i + 30000000) % 500) AS amount,
       abs(hashint4(i + 60000000) % 100) < CASE WHEN hashint4(customer_id) % 4 = 0 THEN 30 ELSE 8 END AS returned
FROM (SELECT i, 1 + abs(hashint4(i + 90000000) % 1000000) AS customer_id
      FROM (SELECT generate_series(1, 20000000) AS i) AS numbers) AS drawn;

ALTER TABLE product ADD PRIMARY KEY (product_id);
ALTER TABLE customer ADD PRIMARY KEY (customer_id);
ALTER TABLE orders ADD PRIMARY KEY (order_id),
    ADD FOREIGN KEY (customer_id) REFERENCES customer NOT VALID,
    ADD FOREIGN KEY (product_id) REFERENCES product NOT VALID;
CREATE INDEX ON orders (customer_id);
ANALYZE;
