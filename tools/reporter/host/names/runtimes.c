// SPDX-License-Identifier: GPL-2.0
/*
 * Two ways lead from a namespace to its pod. libcni keeps the result of setting
 * the namespace up, which has the pod's name and addresses. Failing that, the
 * cgroup of a process has the pod's UID, which names its folder of logs.
 */
#include <dirent.h>
#include <stdlib.h>

#include "host/mounts.h"
#include "host/names/json_scan.h"
#include "host/names/runtimes.h"
#include "host/namespaces.h"
#include "match.h"
#include "model/address.h"
#include "model/file.h"
#include "model/pods.h"

#define CNI_RESULTS	"/var/lib/cni/results"
#define POD_LOGS	"/var/log/pods"
#define DOCKER_CONFIG	"/etc/docker/daemon.json"
#define DOCKER_DATA	"/var/lib/docker"
#define PODMAN_DATA	"/var/lib/containers/storage/overlay-containers"
/* As containerd, Podman and CRI-O call theirs. Any other is someone's own choice. */
#define GENERATED_NAMES	"cni-*|netns-*|*-*-*-*-????????????"
/* Kubernetes allows 63 bytes for a namespace, and 253 for a pod. */
#define MAX_NAME	512
#define MAX_ADDRS_LEN	512

enum source { SOURCE_CNI = 1, SOURCE_KUBELET = 2, SOURCE_PODMAN = 4, SOURCE_DOCKER = 8 };

static bool is_first_use(struct runtimes *runtimes, enum source source)
{
	bool is_first = !(runtimes->has_read & source);

	runtimes->has_read |= source;
	return is_first;
}

void pod_add_address(struct row *pod, const char *address)
{
	struct address parsed = address_parse(address);
	const char *list = cell(pod, "ADDRS");

	address = address_text(parsed.bytes, parsed.size);
	if (!is_unicast(address) || matches("127.*|169.254.*|::1|fe80:*", address) ||
	    has_word(list, address) || strlen(list) > MAX_ADDRS_LEN)
		return;
	row_set(pod, "ADDRS", is_known(list) ? strf("%s,%s", list, address) : address);
}

/* One file of libcni. It lists its arguments as pairs, and @argument is the latest key. */
struct result {
	const char *argument, *space, *name, *uid, *id, *netns;
	struct row *addresses;
};

static void take_result(const struct json_string *string, void *context)
{
	const char *path = string->path, *text = string->text;
	struct result *result = context;
	const char **field = NULL;

	if (streq(path, ".cniArgs[][]"))
		field = !string->index ? &result->argument :
			streq(result->argument, "K8S_POD_NAMESPACE") ? &result->space :
			streq(result->argument, "K8S_POD_NAME") ? &result->name :
			streq(result->argument, "K8S_POD_UID") ? &result->uid : NULL;
	else if (streq(path, ".containerId"))
		field = &result->id;
	else if (streq(path, ".netns") || streq(path, ".result.interfaces[].sandbox"))
		field = strstr(text, "/netns/") ? &result->netns : NULL;
	else if (streq(path, ".result.ips[].address"))
		pod_add_address(result->addresses, strf("%.*s", (int)strcspn(text, "/"), text));
	if (field)
		*field = strf("%s", text);
}

/* A sandbox has a file for each network, and only some of them name its namespace. */
static void read_result(struct runtimes *runtimes, struct table *drafts, const char *path)
{
	struct result result = { "", "", "", "", "", "", table_add(drafts) };
	const char *addresses, *address, *id;
	struct row *sandbox;
	void **slot;

	if (!json_scan_file(path, take_result, &result) || !*result.id || !*result.space ||
	    !*result.name)
		return;
	/* Podman 3 passes a container's name as both. */
	if (!*result.uid && streq(result.space, result.name))
		return;
	id = strf("%.*s", SHORT_ID_DIGITS, result.id);
	slot = map_slot(&runtimes->sandboxes, id);
	*slot = *slot ?: result.addresses;
	sandbox = *slot;
	row_set_raw(sandbox, "CONTAINER", id);
	row_set_raw(sandbox, "NAME", strf(POD_PREFIX "%s/%s", result.space, result.name));
	for (addresses = cell(result.addresses, "ADDRS"); (address = next_word(&addresses));)
		pod_add_address(sandbox, address);
	if (*result.netns)
		*map_slot(&runtimes->sandboxes, strrchr(result.netns, '/')) = sandbox;
}

/* The files are called NETWORK-ID-DEVICE. */
static void read_results(struct runtimes *runtimes)
{
	struct table *drafts = table_new(&scratch, "", "NAME ADDRS CONTAINER");
	const char *path = strf("%s" CNI_RESULTS, runtimes->root);
	DIR *directory = opendir(path);
	struct dirent *entry;

	if (!directory)
		return;
	while ((entry = readdir(directory)))
		if (!map_get(&runtimes->settled, container_id_in(entry->d_name) ?: ""))
			read_result(runtimes, drafts, strf("%s/%s", path, entry->d_name));
	closedir(directory);
}

static const struct row *find_sandbox(struct runtimes *runtimes, const char *key)
{
	if (is_first_use(runtimes, SOURCE_CNI))
		read_results(runtimes);
	return map_get(&runtimes->sandboxes, key);
}

/* The folders are called NAMESPACE_NAME_UID, and none of the three can hold a "_". */
static void read_log_folders(struct runtimes *runtimes)
{
	DIR *directory = opendir(strf("%s" POD_LOGS, runtimes->root));
	struct dirent *entry;

	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		char *uid = entry->d_name, *space = strsep(&uid, "_"), *name = strsep(&uid, "_");

		if (uid && *space && *name && *uid)
			*map_slot(&runtimes->by_uid, uid) = strf(POD_PREFIX "%s/%s", space, name);
	}
	closedir(directory);
}

/*
 * The cgroup has "podUID", under systemd with "_" for each "-". From inside a
 * container the path is relative, so nothing else in it can be relied on.
 */
static const char *kubelet_name(struct runtimes *runtimes, const char *cgroup)
{
	const char *name = NULL;
	char *uid;

	while (!name && (cgroup = strstr(cgroup, "pod"))) {
		cgroup += strlen("pod");
		uid = strf("%.*s", (int)strcspn(cgroup, "./:\n"), cgroup);
		for (char *mark = uid; (mark = strchr(mark, '_'));)
			*mark = '-';
		if (is_first_use(runtimes, SOURCE_KUBELET))
			read_log_folders(runtimes);
		name = map_get(&runtimes->by_uid, uid);
	}
	return name;
}

struct wanted {
	const char *path, *text;
};

static void take_wanted(const struct json_string *string, void *context)
{
	struct wanted *wanted = context;

	if (streq(string->path, wanted->path) && *string->text)
		wanted->text = strf("%s", string->text);
}

/* The string at @path in one of the node's files, or NULL. */
static const char *read_string(const struct runtimes *runtimes, const char *file, const char *path)
{
	struct wanted wanted = { path };

	return json_scan_file(strf("%s%s", runtimes->root, file), take_wanted, &wanted) ?
	       wanted.text : NULL;
}

static const char *docker_name(struct runtimes *runtimes, const char *cgroup, const char *id)
{
	const char *name;

	if (is_first_use(runtimes, SOURCE_DOCKER))
		runtimes->docker_root = read_string(runtimes, DOCKER_CONFIG, ".data-root");
	name = read_string(runtimes, strf("%s/containers/%.*s/config.v2.json",
					  runtimes->docker_root ?: DOCKER_DATA,
					  CONTAINER_ID_DIGITS, strstr(cgroup, id)), ".Name");
	return name ? strf("docker:%s", name + (*name == '/')) : NULL;
}

struct podman_list {
	struct map *names;
	const char *id;
};

static void take_container(const struct json_string *string, void *context)
{
	struct podman_list *list = context;

	if (streq(string->path, "[].id"))
		list->id = strf("%.*s", SHORT_ID_DIGITS, string->text);
	else if (streq(string->path, "[].names[]") && !string->index)
		*map_slot(list->names, list->id) = strf("%s", string->text);
}

/* A container's parent is conmon, which was given "-c ID" and "-n NAME". */
static const char *conmon_name(const char *pid, const char *id)
{
	const char *name = NULL, *option = "";
	bool is_its_own = false;
	size_t len = 0;
	char *words = file_read(strf("/proc/%d/cmdline", parent_of(atoi(pid))), &len);

	for (const char *word = words; words && word < words + len; word += strlen(word) + 1) {
		is_its_own |= streq(option, "-c") && starts_with(word, id);
		if (streq(option, "-n") && !name)
			name = strf("%s", word);
		option = word;
	}
	free(words);
	return is_its_own ? name : NULL;
}

/* Only root's list of containers is in a known place, but only a list sees a rename. */
static const char *podman_name(struct runtimes *runtimes, const char *pid, const char *id)
{
	const char *files = "containers volatile-containers", *file, *name;

	if (is_first_use(runtimes, SOURCE_PODMAN))
		while ((file = next_word(&files)))
			json_scan_file(strf("%s" PODMAN_DATA "/%s.json", runtimes->root, file),
				       take_container,
				       &(struct podman_list){ &runtimes->podman, "" });
	name = map_get(&runtimes->podman, id) ?: conmon_name(pid, id);
	return name ? strf("podman:%s", name) : NULL;
}

static void copy_sandbox(struct row *pod, const struct row *sandbox)
{
	const char *columns = "NAME ADDRS CONTAINER", *column;

	while ((column = next_word(&columns)))
		row_set(pod, column, cell(sandbox, column));
}

static void identify_process(struct runtimes *runtimes, const char *pid, struct row *pod)
{
	const char *cgroup = file_read_value(strf("/proc/%s/cgroup", pid)) ?: "";
	const char *id = container_id_in(cgroup), *name;

	copy_sandbox(pod, id ? find_sandbox(runtimes, id) : NULL);
	if (is_known(cell(pod, "NAME")))
		return;
	name = kubelet_name(runtimes, cgroup);
	if (!name && id && strstr(cgroup, "libpod"))
		name = podman_name(runtimes, pid, id);
	if (!name && id && strstr(cgroup, "docker"))
		name = docker_name(runtimes, cgroup, id);
	row_set_raw(pod, "NAME", name);
	row_set_raw(pod, "CONTAINER", id);
}

bool runtimes_identify(struct runtimes *runtimes, const struct row *netns, struct row *pod)
{
	bool is_mounted = cell_is(netns, "KIND", "netns");

	if (is_mounted)
		copy_sandbox(pod, find_sandbox(runtimes, strf("/%s", cell(netns, "NAME"))));
	if (!is_known(cell(pod, "NAME")) && is_known(cell(netns, "PID")) &&
	    (is_mounted ? matches(GENERATED_NAMES, cell(netns, "NAME")) :
			  cell_is(netns, "KIND", "container")))
		identify_process(runtimes, cell(netns, "PID"), pod);
	return is_known(cell(pod, "NAME")) && strlen(cell(pod, "NAME")) <= MAX_NAME;
}

void runtimes_free(struct runtimes *runtimes)
{
	map_free(&runtimes->settled);
	map_free(&runtimes->sandboxes);
	map_free(&runtimes->by_uid);
	map_free(&runtimes->podman);
}
