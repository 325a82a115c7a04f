wick_layer(reports)
target_link_libraries(wick_reports PUBLIC wick_judge)

find_file(WICK_DYGRAPHS dygraph.min.js
  PATHS /usr/share/javascript/dygraphs /usr/local/share/javascript/dygraphs
  DOC "The dygraphs library, which draws the dashboard's charts")
if(NOT WICK_DYGRAPHS)
  message(FATAL_ERROR
    "dygraph.min.js was not found: install libjs-dygraphs, or set WICK_DYGRAPHS to its path")
endif()

# The scripts become one file. app.js comes last, because it starts the others.
file(GLOB scripts CONFIGURE_DEPENDS dashboard/web/*.js)
list(FILTER scripts EXCLUDE REGEX "/app\\.js$")
wick_embed(wick_reports dashboard_scripts ${scripts} dashboard/web/app.js)
wick_embed(wick_reports dashboard_styles
  dashboard/web/base.css dashboard/web/widgets.css dashboard/web/charts.css)
wick_embed(wick_reports dashboard_library "${WICK_DYGRAPHS}")
wick_embed(wick_reports dashboard_icon dashboard/web/icon.svg)
wick_embed(wick_reports dashboard_index dashboard/web/index.html)
