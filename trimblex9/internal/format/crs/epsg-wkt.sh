#!/bin/sh
# Makes epsg-wkt.txt.gz from epsg.txt, with PROJ's projinfo: sh epsg-wkt.sh > epsg-wkt.txt.gz
# Each line is a code and its WKT, version 1 as LAS asks. The few systems that it cannot express are left out.
awk '$1 != "#" && $3 != "compound" && $3 != "geocentric" { for (code = $1; code <= $2; code++) print code }' epsg.txt |
	while read -r code; do
		projinfo -q -o WKT1_GDAL --single-line "EPSG:$code" 2>/dev/null | sed -n "s/^[A-Z_]*\[/$code &/p"
	done | gzip -9n
