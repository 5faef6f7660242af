-- Tables, indexes, joins, window functions, a recursive query and a transaction that is undone.
CREATE TABLE account(id INT PRIMARY KEY, name VARCHAR(40) NOT NULL UNIQUE, region CHAR(2), opened DATE);
CREATE TABLE entry(id BIGINT AUTO_INCREMENT PRIMARY KEY, account INT REFERENCES account(id), amount DECIMAL(12, 2));
CREATE INDEX entry_amount ON entry(amount);

INSERT INTO account
SELECT x, 'holder ' || x, CHAR(65 + MOD(x, 5)) || CHAR(75 + MOD(x, 3)), DATEADD(DAY, x * 7, DATE '2020-01-01')
FROM SYSTEM_RANGE(1, 200);
INSERT INTO entry(account, amount)
SELECT 1 + MOD(x * x + 3 * x, 200), MOD(x * 7919, 100003) / 100.0 - 400 FROM SYSTEM_RANGE(1, 4000);

SELECT region, COUNT(*), SUM(amount), ROUND(STDDEV_POP(amount), 4)
FROM entry JOIN account ON account = account.id GROUP BY region ORDER BY region;
SELECT name, total, RANK() OVER (ORDER BY total DESC)
FROM account JOIN (SELECT account, SUM(amount) total FROM entry GROUP BY account) ON account = id
ORDER BY total DESC, name LIMIT 5;
WITH RECURSIVE collatz(step, n) AS (
    SELECT 0, 27 UNION ALL
    SELECT step + 1, CASE WHEN MOD(n, 2) = 0 THEN n / 2 ELSE 3 * n + 1 END FROM collatz WHERE n > 1
) SELECT MAX(step), MAX(n) FROM collatz;

SET AUTOCOMMIT OFF;
DELETE FROM entry WHERE amount < 0;
SELECT COUNT(*) FROM entry;
ROLLBACK;
SELECT COUNT(*), MEDIAN(amount) FROM entry;
SELECT EXTRACT(YEAR FROM opened) y, LISTAGG(DISTINCT region, '/') WITHIN GROUP (ORDER BY region)
FROM account WHERE REGEXP_LIKE(name, '[13]7$') GROUP BY y ORDER BY y;
SELECT RAWTOHEX(HASH('SHA-256', STRINGTOUTF8(name))), JSON_OBJECT('id': id, 'on': opened) FROM account WHERE id < 3;
