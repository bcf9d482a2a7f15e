// Counts an item's time down, and hands the item in when it is up.
customElements.define(
  "count-down",
  class extends HTMLElement {
    connectedCallback() {
      const end = Date.now() + this.getAttribute("seconds") * 1000;
      this.timer = setInterval(() => {
        const left = Math.max(Math.ceil((end - Date.now()) / 1000), 0);
        this.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")} left`;
        this.classList.toggle("soon", left <= 10);
        // An answer that was sent in time may still be on its way.
        if (left || document.querySelector(".htmx-request, #offline:not([hidden])")) return;
        clearInterval(this.timer);
        const form = this.closest("form");
        const button = Object.assign(document.createElement("button"), { name: "status", value: "timed_out", formNoValidate: true, hidden: true });
        form.append(button);
        form.noValidate = true;
        button.click();
      }, 200);
    }

    disconnectedCallback() {
      clearInterval(this.timer);
    }
  },
);
