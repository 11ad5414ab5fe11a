"use strict";
// The page can be read without this script. It adds the colours and numbers of the diffs, copying, and keys.
// It only ever sets textContent, so no text can become markup here.

// This runs before the body is read, so that no patch is ever laid out whole.
document.documentElement.classList.add("scripted");

// A patch stays one piece of text until it is near the screen, and its lines are then made a chunk at a time. That is
// why the page opens at once, however much has changed.
const linesInChunk = 200;
const chunkStarts = new WeakMap();
const nearScreen = new IntersectionObserver((entries) => {
	for (const { target, isIntersecting } of entries) {
		if (isIntersecting) {
			nearScreen.unobserve(target);
			drawChunk(target);
		}
	}
}, { rootMargin: "1500px 0px" });

// advance moves the line numbers past a line, and returns the number to show beside it.
function advance(numbers, line) {
	switch (line[0]) {
	case "@": {
		const [, before, after] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
		numbers.before = Number(before);
		numbers.after = Number(after);
		return "";
	}
	case "-":
		return numbers.before++;
	case "+":
		return numbers.after++;
	case " ":
		numbers.before++;
		return numbers.after++;
	}
	return "";
}

function dividePatch(patch) {
	const lines = patch.textContent.split("\n").slice(0, -1);
	const diff = document.createElement("div");
	diff.className = "diff";
	const numbers = { before: 0, after: 0 };
	for (let i = 0; i < lines.length; i += linesInChunk) {
		const part = lines.slice(i, i + linesInChunk);
		const chunk = document.createElement("div");
		chunk.className = "chunk";
		chunk.textContent = part.join("\n"); // The browser's search finds this before it is drawn.
		chunk.style.setProperty("--lines", part.length);
		chunkStarts.set(chunk, { ...numbers });
		part.forEach((line) => advance(numbers, line));
		diff.append(chunk);
		nearScreen.observe(chunk);
	}
	patch.replaceWith(diff);
}

function drawChunk(chunk) {
	const numbers = chunkStarts.get(chunk);
	chunk.replaceChildren(...chunk.textContent.split("\n").map((line) => {
		const row = document.createElement({ "+": "ins", "-": "del" }[line[0]] ?? "div");
		row.dataset.number = advance(numbers, line);
		if (line[0] === "@" || line[0] === "\\") {
			row.className = "hunk";
			row.textContent = line;
		} else {
			row.textContent = line.slice(1);
		}
		return row;
	}));
	chunk.classList.add("drawn");
}

function showPatches(task) {
	// While the page is loading, the end of a patch may not have been read yet.
	if (task?.open && document.readyState !== "loading") {
		task.querySelectorAll(".file[open] > .patch").forEach(dividePatch);
	}
}

// A toggle does not bubble, so it is caught on its way down.
document.addEventListener("toggle", ({ target }) => showPatches(target.closest(".task")), true);

function openTask(hash) {
	const task = document.getElementById(hash.slice(1));
	if (task?.matches(".task")) {
		task.open = true;
		task.scrollIntoView();
		task.querySelector("summary").focus({ preventScroll: true });
	}
}

addEventListener("hashchange", () => openTask(location.hash));
document.addEventListener("DOMContentLoaded", () => {
	openTask(location.hash);
	document.querySelectorAll(".task[open]").forEach(showPatches);
});

async function copy(button) {
	const command = button.previousElementSibling;
	let outcome = "Copied";
	try {
		await navigator.clipboard.writeText(command.textContent);
	} catch { // The browser keeps its clipboard from this page, so the user is left one key from a copy.
		getSelection().selectAllChildren(command);
		outcome = document.execCommand("copy") ? "Copied" : "Selected";
	}
	const announcement = document.getElementById("announcement");
	button.textContent = announcement.textContent = outcome;
	setTimeout(() => {
		button.textContent = "Copy";
		announcement.textContent = "";
	}, 1500);
}

document.addEventListener("click", ({ target }) => {
	if (target.matches(".commands button")) {
		copy(target);
	}
	// A link to the task that the address already names changes no hash.
	if (target.closest("a")?.getAttribute("href") === location.hash) {
		setTimeout(() => openTask(location.hash));
	}
});

document.addEventListener("keydown", (event) => {
	const step = { j: 1, k: -1 }[event.key];
	if (!step || event.ctrlKey || event.metaKey || event.altKey) {
		return;
	}
	const tasks = [...document.querySelectorAll(".task")];
	const next = tasks[Math.max(0, tasks.indexOf(document.activeElement.closest(".task")) + step)];
	next?.querySelector("summary").focus();
});
