// Each project's unit mix and median areas. Plans that need review have a row with no bedroom count.
MATCH (p:RfpaPlan)
WITH p.project AS project, count(*) AS total, percentileCont(p.area, 0.5) AS project_median,
  collect([p.bedrooms, p.area]) AS units
UNWIND units AS unit
WITH project, total, project_median, unit[0] AS bedrooms, count(*) AS plans,
  percentileCont(unit[1], 0.5) AS median
RETURN project, bedrooms, plans, round(1.0 * plans / total, 4) AS share, round(median, 4) AS median_area,
  round(project_median, 4) AS project_median_area
ORDER BY project, bedrooms
