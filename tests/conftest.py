import os

import pytest

from support import SHARED, Repo

# A file's tests run in one process, so a long file that started last would end alone.
LONGEST_FILES = ["test_node_worker", "test_init_projects", "test_explain", "test_libwick",
                 "test_kills", "test_own_codec", "test_adapters", "test_pages", "test_use"]
# These take twice as long under the sanitizers, and their tests go much the same way through wick.
# Every fourth is sanitized.
REPETITIVE_FILES = ["test_accept", "test_backfill", "test_bisect", "test_build_cache",
                    "test_compare", "test_completion", "test_docs", "test_explain",
                    "test_github_accept", "test_github_action", "test_github_anchor",
                    "test_github_forks", "test_github_labels", "test_github_pull_request",
                    "test_github_push", "test_github_shards", "test_hidden_failures",
                    "test_leftovers", "test_libwick", "test_metrics", "test_monorepo",
                    "test_releases", "test_report_releases", "test_rounds", "test_scheduling",
                    "test_sides", "test_strays", "test_sync", "test_sync_server", "test_unjudged",
                    "test_watch", "test_workloads"]
# Dear ones, most of them for a further toolchain. Without them ci/test takes under 15 minutes.
EXTRA_TESTS = [
    "test_the_function_that_grew_is_the_only_one_named[pytest-benchmark]",
    "test_the_function_that_grew_is_the_only_one_named[google-benchmark]",
    "test_the_function_that_grew_is_the_only_one_named[go]",
    "test_a_tool_that_isolates_its_benchmarks_runs_the_checkout_and_is_not_named",
    "test_the_starter_links_the_project_s_library[autoreconf]",
    "test_existing_benchmarks_measure_each_commit[cmake]",
    "test_existing_benchmarks_measure_each_commit[go]",
    "test_the_config_runs[cargo-starter]",
    "test_compilers_flags_and_word_sizes",
    "test_what_each_build_installs_outside_must_be_the_same[rust]",
    "test_what_each_build_installs_outside_must_be_the_same[go]",
    "test_what_each_build_installs_outside_must_be_the_same[stripped]",
    "test_one_percent_more_work_is_found_and_placed[clang]",
    "test_dwarf_5_from_clang_works_or_says_how_to_mend_it",
    "test_a_program_without_its_markers_gives_no_counts[strip -N wick_count_begin bench]",
    "test_counts_ignore_the_size_of_the_environment",
    "test_doctor_needs_no_repository",
    "test_a_go_command_goes_through_its_places_in_a_cache_line",
    "test_pytest_behind_a_script_fails_with_its_other_tests",
    "test_cargo_compiles_the_crates_that_changed",
    "test_only_the_default_branch_saves_objects_and_others_use_them",
    "test_four_times_the_file_is_four_times_the_work",
    "test_the_instructions_of_first_runs_are_counted_without_the_cache",
    "test_a_large_project_catches_up_while_it_is_searched_and_read",
    "test_it_has_the_fixtures_of_the_c_codecs",
    "test_from_the_front_page_to_a_decision_and_out[firefox]",
    "test_five_thousand_regressions_fit_and_the_rest_are_counted",
    "test_every_format_names_the_cause_and_the_graph",
    "test_work_that_moves_into_a_child_escapes_no_threshold",
    "test_growth_in_a_library_is_placed_on_the_line_that_calls_it",
    "test_the_guide_gives_every_fixture",
    "test_a_stranger_goes_from_init_to_the_dashboard[package/usr]",
    "test_nor_an_older_copy_that_it_has_vendored[go build-./bench]",
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.stem not in LONGEST_FILES)
    for item in items:
        if item.name in EXTRA_TESTS:
            item.add_marker("extra")
    for name in REPETITIVE_FILES:
        for place, item in enumerate(item for item in items if item.path.stem == name):
            if place % 4:
                item.add_marker("slow")


@pytest.fixture(scope="session", autouse=True)
def build_cache(tmp_path_factory):
    """Keeps the tests out of the user's own build cache."""
    os.environ["WICK_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "a repository")


@pytest.fixture
def shared():
    """Real-world data that is kept beside the repository, not in it."""
    if not SHARED.is_dir():
        pytest.skip(f"{SHARED} is absent")
    return SHARED
