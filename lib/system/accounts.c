#include "system/accounts.h"

#include <stdlib.h>
#include <sys/param.h>

#include "system/probe.h"

/* The first fields of /etc/passwd and /etc/group alike. */
enum field {
    NAME,
    PASSWORD,
    NUMBER,
    GROUP_OR_MEMBERS,
    FIELD_COUNT
};

typedef LIST(text_list) record_list;

static record_list read_records(struct eltool_target *target, struct arena *arena, const char *name)
{
    record_list records = {0};
    const char *text;
    target_text(target, name, &text);
    text_list lines = split_text(arena, text, "\n", false);
    list_each (line, lines) {
        const char *record = trimmed(arena, *line, SPACES);
        text_list fields = split_text(arena, record, ":", true);
        while (fields.count < FIELD_COUNT && !arena->exhausted)
            list_add(arena, &fields, "");
        if (*record && *record != '#' && !arena->exhausted)
            list_add(arena, &records, fields);
    }
    return records;
}

static bool is_number(const char *text)
{
    return !text[strspn(text, "0123456789")];
}

static unsigned number_in(const char *text)
{
    return (unsigned)strtoul(text, NULL, 10);
}

static const char *const *find_record(record_list records, const char *key)
{
    list_each (record, records)
        if (is_number(key) ? number_in(record->items[NUMBER]) == number_in(key)
                           : same_text(record->items[NAME], key))
            return record->items;
    return NULL;
}

static void add_memberships(struct arena *arena, record_list groups, const char *user,
                            struct account *account)
{
    list_each (group, groups) {
        text_list members = split_text(arena, group->items[GROUP_OR_MEMBERS], ",", false);
        list_each (member, members)
            if (same_text(*member, user))
                list_add(arena, &account->groups, number_in(group->items[NUMBER]));
    }
}

const char *find_account(struct eltool_target *target, struct arena *arena, const char *text,
                         struct account *account)
{
    const char *colon = strchrnul(text, ':');
    const char *user = arena_copy(arena, text, (size_t)(colon - text)),
               *group = *colon ? colon + 1 : "";
    const char *const *record = find_record(read_records(target, arena, "/etc/passwd"), user);
    record_list groups = read_records(target, arena, "/etc/group");
    const char *const *group_record = find_record(groups, group);
    if (!record && !is_number(user))
        return user;
    if (!group_record && !is_number(group))
        return group;
    *account = (struct account){.user = number_in(record ? record[NUMBER] : user)};
    if (*group)
        list_add(arena, &account->groups, number_in(group_record ? group_record[NUMBER] : group));
    else
        list_add(arena, &account->groups, record ? number_in(record[GROUP_OR_MEMBERS]) : 0);
    if (!*group && record)
        add_memberships(arena, groups, record[NAME], account);
    return NULL;
}

bool has_right(const struct account *account, const struct file_status *status, mode_t right)
{
    if (!account->user)
        return right != S_IXOTH || S_ISDIR(status->mode) ||
               status->mode & (S_IXUSR | S_IXGRP | S_IXOTH);
    if (account->user == status->owner)
        return status->mode & right << 6;
    list_each (group, account->groups)
        if (*group == status->group)
            return status->mode & right << 3;
    return status->mode & right;
}

static const char *closed_folder_in(const struct root *root, struct arena *arena,
                                    const struct account *account, const char *entered,
                                    const char *path)
{
    if (!path || !is_inside(root, path))
        return NULL;
    bool is_below = entered && starts_with(path, entered) && path[strlen(entered)] == '/';
    size_t start = is_below ? (size_t)(base_name(entered) - 1 - entered) : 0;
    for (const char *slash = path + MAX(start, root->length);
         *slash && (slash = strchr(slash + 1, '/'));) {
        struct found found;
        const char *folder = arena_copy(arena, path, (size_t)(slash - path));
        if (!root_find(root, folder, &found) && !has_right(account, &found.file.status, S_IXOTH))
            return folder;
    }
    return NULL;
}

const char *closed_folder(struct eltool_target *target, struct arena *arena,
                          const struct account *account, const char *entered, const char *path)
{
    const char *folder = closed_folder_in(&target->root, arena, account, entered, path);
    return folder ? folder
                  : closed_folder_in(&target->root, arena, account, entered,
                                     target_real_path(target, path));
}
