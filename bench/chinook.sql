-- Each is valid in SQLite and in DuckDB, and has one order.
SELECT g.name, sum(l.unitprice * l.quantity) FROM invoiceline l JOIN track t ON t.trackid = l.trackid
JOIN genre g ON g.genreid = t.genreid GROUP BY g.name ORDER BY g.name;

SELECT r.name, count(*) AS sold FROM invoiceline l JOIN track t ON t.trackid = l.trackid
JOIN album a ON a.albumid = t.albumid JOIN artist r ON r.artistid = a.artistid
GROUP BY r.name ORDER BY sold DESC, r.name LIMIT 15;

SELECT c.country, count(DISTINCT c.customerid), sum(i.total), avg(i.total) FROM customer c
JOIN invoice i ON i.customerid = c.customerid GROUP BY c.country ORDER BY c.country;

SELECT e.lastname, substr(CAST(i.invoicedate AS TEXT), 1, 4) AS y, sum(i.total) FROM employee e
JOIN customer c ON c.supportrepid = e.employeeid JOIN invoice i ON i.customerid = c.customerid
GROUP BY e.lastname, y ORDER BY e.lastname, y;

SELECT g.name, count(*) FROM track t JOIN genre g ON g.genreid = t.genreid
WHERE NOT EXISTS (SELECT 1 FROM invoiceline l WHERE l.trackid = t.trackid) GROUP BY g.name ORDER BY g.name;

SELECT r.artistid, r.name FROM artist r LEFT JOIN album a ON a.artistid = r.artistid
WHERE a.albumid IS NULL ORDER BY r.artistid;

SELECT p.playlistid, p.name, count(t.trackid), sum(t.milliseconds) FROM playlist p
LEFT JOIN playlisttrack x ON x.playlistid = p.playlistid LEFT JOIN track t ON t.trackid = x.trackid
GROUP BY p.playlistid, p.name ORDER BY p.playlistid;

SELECT m.name, count(*), sum(t.bytes), min(t.unitprice), max(t.unitprice) FROM mediatype m
JOIN track t USING (mediatypeid) GROUP BY m.name ORDER BY m.name;

WITH sales AS (
  SELECT i.billingcountry AS country, g.name AS style, count(*) AS n FROM invoice i
  JOIN invoiceline l ON l.invoiceid = i.invoiceid JOIN track t ON t.trackid = l.trackid
  JOIN genre g ON g.genreid = t.genreid GROUP BY i.billingcountry, g.name)
SELECT country, style, n FROM (SELECT *, rank() OVER (PARTITION BY country ORDER BY n DESC) AS place FROM sales) s
WHERE place = 1 ORDER BY country, style;

SELECT c.email FROM customer c WHERE c.customerid IN (
  SELECT i.customerid FROM invoice i JOIN invoiceline l ON l.invoiceid = i.invoiceid
  JOIN track t ON t.trackid = l.trackid JOIN genre g ON g.genreid = t.genreid WHERE g.name = 'Jazz')
ORDER BY c.email;

SELECT i.invoiceid, sum(i.total) OVER (ORDER BY i.invoicedate, i.invoiceid) FROM invoice i
JOIN customer c ON c.customerid = i.customerid WHERE c.city = 'São Paulo' ORDER BY i.invoiceid;

WITH RECURSIVE chain(boss, employeeid) AS (
  SELECT employeeid, employeeid FROM employee
  UNION ALL SELECT chain.boss, e.employeeid FROM employee e JOIN chain ON e.reportsto = chain.employeeid)
SELECT boss, count(c.customerid) FROM chain LEFT JOIN customer c ON c.supportrepid = chain.employeeid
GROUP BY boss ORDER BY boss;

SELECT count(*), sum(l.unitprice) FROM invoice i JOIN invoiceline l ON l.invoiceid = i.invoiceid
WHERE i.invoicedate >= '2022-03-01' AND i.invoicedate < '2023-03-01' AND i.total > 5.94;

SELECT a.title, count(*) AS n, avg(t.milliseconds) FROM album a JOIN track t ON t.albumid = a.albumid
WHERE t.composer IS NULL OR t.composer = '' GROUP BY a.title HAVING count(*) > 17 ORDER BY n DESC, a.title;

SELECT c.customerid, (SELECT max(i.total) FROM invoice i WHERE i.customerid = c.customerid) FROM customer c
WHERE c.country IN ('USA', 'Canada') AND c.state <> 'CA' ORDER BY c.customerid;

SELECT city FROM customer EXCEPT SELECT city FROM employee ORDER BY 1;

SELECT t.name, r.name FROM track t JOIN album a ON a.albumid = t.albumid JOIN artist r ON r.artistid = a.artistid
WHERE r.name IN ('AC/DC', 'aerosmith', 'Guns N'' Roses', 'Motörhead') ORDER BY t.trackid;

SELECT g.name, count(*) FROM track t JOIN genre g ON g.genreid = t.genreid
WHERE t.milliseconds > (SELECT avg(u.milliseconds) FROM track u WHERE u.genreid = t.genreid)
AND t.trackid NOT IN (SELECT trackid FROM invoiceline) GROUP BY g.name ORDER BY g.name;

SELECT i.billingpostalcode, count(*) FROM invoice i JOIN customer c ON c.postalcode = i.billingpostalcode
GROUP BY i.billingpostalcode ORDER BY i.billingpostalcode;

SELECT p.name, sum(CASE WHEN c.company IS NULL OR c.company = '' THEN 0 ELSE l.unitprice END), count(DISTINCT c.country)
FROM playlist p JOIN playlisttrack x ON x.playlistid = p.playlistid JOIN invoiceline l ON l.trackid = x.trackid
JOIN invoice i ON i.invoiceid = l.invoiceid JOIN customer c ON c.customerid = i.customerid
GROUP BY p.name ORDER BY p.name;
