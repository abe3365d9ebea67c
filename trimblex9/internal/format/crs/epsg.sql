-- Makes epsg.txt from the copy of the EPSG dataset that comes with PROJ: sqlite3 proj.db < epsg.sql > epsg.txt
.separator " "
SELECT '# From the EPSG Geodetic Parameter Dataset of IOGP,', value, '(epsg.org). Made by epsg.sql.'
FROM metadata WHERE key = 'EPSG.VERSION';
SELECT '# FIRST LAST KIND UNIT for a run of codes, or CODE CODE compound HORIZONTAL VERTICAL.';
WITH systems AS (
  SELECT auth_name, code, 'projected' AS kind, coordinate_system_code AS cs FROM projected_crs
  UNION ALL SELECT auth_name, code, 'vertical', coordinate_system_code FROM vertical_crs
  UNION ALL SELECT auth_name, code, iif(type = 'geocentric', type, 'geographic'), coordinate_system_code FROM geodetic_crs
), units AS (
  SELECT s.code + 0 AS code, kind, uom_code AS unit FROM systems s JOIN axis a
  ON a.coordinate_system_auth_name = 'EPSG' AND a.coordinate_system_code = cs AND a.coordinate_system_order = 1
  WHERE s.auth_name = 'EPSG' AND s.code + 0 < 32767
), runs AS (
  SELECT *, code - row_number() OVER (PARTITION BY kind, unit ORDER BY code) AS run FROM units
)
SELECT min(code), max(code), kind, unit FROM runs GROUP BY kind, unit, run ORDER BY 1;
SELECT code, code, 'compound', horiz_crs_code, vertical_crs_code FROM compound_crs
WHERE auth_name = 'EPSG' AND code + 0 < 32767 ORDER BY code + 0;
