/* Finding a command's settings by their traits. */
#include "cli/setting_kinds.h"

const char *value_of_kind(setting_list settings, crocket_value_kind kind) {
    for (uint32_t i = 0; i < settings.count; i++) {
        const crocket_setting_traits *traits = crocket_setting_describe(settings.at[i].key);
        if (traits && traits->kind == kind)
            return settings.at[i].value;
    }
    return NULL;
}

void warn_of_cancelled(arena *memory, setting_list settings) {
    for (uint32_t i = 0; i < settings.count; i++) {
        const crocket_setting_traits *traits = crocket_setting_describe(settings.at[i].key);
        if (traits && traits->cancelled_by && listed_value(settings, traits->cancelled_by))
            print_warning(arena_printf(memory, "--%s leaves --%s nothing to do",
                                       traits->cancelled_by, settings.at[i].key),
                          NULL);
    }
}
