#include "engine/history/history.h"

bool history_settings_read(const struct config *config, struct history_settings *settings,
                           struct error *err) {
    static const char *const KEYS[] = {"branch", "reference", "threshold", NULL};
    *settings = (struct history_settings){.reference = REFERENCE_AUTO,
                                          .threshold = DEFAULT_CHANGE_THRESHOLD};
    const struct setting *section = config ? setting_get(config->top, "history") : NULL;
    if (!setting_check_map(section, KEYS, err) ||
        !setting_text(section, "branch", &settings->branch, err) ||
        !setting_text(section, "reference", &settings->reference, err) ||
        !setting_percent(section, "threshold", &settings->threshold, err))
        return false;
    if (section && settings->threshold <= 0)
        return fail_setting(err, section, "the history's 'threshold' must be above 0%%");
    return true;
}
