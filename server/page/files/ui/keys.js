// One-key commands. They are off while the user types, and while a dialog is open.

/** Binds {"a": run, "Shift+A": run} until `signal` aborts. Caps Lock makes no difference. */
export function bindKeys(commands, signal) {
  const handle = (event) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.closest("input:not([type=checkbox]), select, textarea")) return;
    if (document.querySelector("dialog[open]")) return;
    if (event.key === "Enter" && event.target.closest("a, button, summary")) return;
    const letter = /^[a-z]$/i.test(event.key);
    const cased = event.shiftKey ? `Shift+${event.key.toUpperCase()}` : event.key.toLowerCase();
    const command = commands[letter ? cased : event.key];
    if (!command) return;
    event.preventDefault();
    command(event);
  };
  document.addEventListener("keydown", handle, { signal });
}

/** For a command that decides something: a key held down must not run through elements that nobody has seen. */
export const once = (command) => (event) => event.repeat || command();
