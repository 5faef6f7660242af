-- A session for H2: loads three tables with indexes, then joins, groups, updates and deletes.
CREATE TABLE customer(id INT PRIMARY KEY, name VARCHAR(40) NOT NULL UNIQUE, country CHAR(2));
CREATE TABLE product(id INT PRIMARY KEY, title VARCHAR(40), price DECIMAL(8, 2));
CREATE TABLE sale(
    id BIGINT AUTO_INCREMENT PRIMARY KEY,
    customer INT REFERENCES customer(id),
    product INT REFERENCES product(id),
    quantity INT,
    sold DATE
);
CREATE INDEX sale_sold ON sale(sold);

INSERT INTO customer SELECT x, 'customer ' || x, CHAR(65 + MOD(x, 7)) || CHAR(70 + MOD(x, 3)) FROM SYSTEM_RANGE(1, 2000);
INSERT INTO product SELECT x, 'product ' || MOD(x * 37, 500), MOD(x * 7919, 20011) / 100.0 FROM SYSTEM_RANGE(1, 500);
INSERT INTO sale(customer, product, quantity, sold)
SELECT 1 + MOD(x * 7919, 2000), 1 + MOD(x * x, 500), 1 + MOD(x, 9), DATEADD(DAY, MOD(x * 13, 1000), DATE '2020-01-01')
FROM SYSTEM_RANGE(1, 30000);

SELECT country, COUNT(*), SUM(quantity * price)
FROM sale JOIN customer ON sale.customer = customer.id JOIN product ON sale.product = product.id
GROUP BY country ORDER BY country;
SELECT EXTRACT(YEAR FROM sold) y, EXTRACT(QUARTER FROM sold) q, COUNT(DISTINCT customer), AVG(quantity)
FROM sale GROUP BY y, q ORDER BY y, q;
SELECT name, (SELECT SUM(quantity) FROM sale WHERE sale.customer = customer.id) bought
FROM customer WHERE name LIKE '%7%' ORDER BY bought DESC, name LIMIT 5;

UPDATE sale SET quantity = quantity + 1 WHERE MOD(product, 4) = 1;
DELETE FROM sale WHERE sold < DATE '2020-06-01';
SELECT COUNT(*), SUM(quantity), MIN(sold), MAX(sold) FROM sale;
