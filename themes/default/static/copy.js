// Adds a button to each prompt, answer and block of code. A page has it only with the option `copy_buttons`.
for (const block of navigator.clipboard ? document.querySelectorAll(".rail :is(.prompt, .answer, pre)") : []) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "copy", ariaLabel: "Copy" });
  button.addEventListener("click", async () => {
    const folds = [...block.querySelectorAll("details:not([open])")];
    for (const fold of folds) fold.open = true;
    block.classList.add("copying");
    const text = block.innerText;
    block.classList.remove("copying");
    for (const fold of folds) fold.open = false;
    await navigator.clipboard.writeText(text.trimEnd());
    button.ariaLabel = "Copied";
    setTimeout(() => (button.ariaLabel = "Copy"), 1500);
  });
  block.append(button);
}
