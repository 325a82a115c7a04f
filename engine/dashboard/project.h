/* What a dashboard calls the project, and where its commits are on the web. */
#pragma once

#include "engine/dashboard/dashboard.h"
#include "engine/job.h"

/* Fills in the dashboard's project and repository_url where they are NULL, from the remote
 * `origin` and the repository's folder. Both are optional. */
bool dashboard_name_project(struct job *job, struct dashboard *dashboard, struct error *err);

/* The web address of a git remote, without any user name or password: "git@host:a/b.git" gives
 * "https://host/a/b". Appends nothing for a remote that is a local path. */
void remote_web_address(struct buffer *out, const char *remote);
