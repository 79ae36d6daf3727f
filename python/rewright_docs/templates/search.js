// Adapts the worker in which Material searches.
window.Worker = class extends Worker {
  // A page opened from a file may start a worker from a blob, but not from a file.
  constructor() {
    super(URL.createObjectURL(new Blob([{{ worker | tojson }}], { type: "text/javascript" })));
  }

  // To the search engine, "-word" would exclude a word and "word:" name a field. Here they are
  // parts of a name such as --tosa-validate or tosa.add, and "+" asks for each of them.
  postMessage(message) {
    if (typeof message.data === "string") {
      const data = message.data.replace(/\S+/g, (name) => {
        const parts = name.split(/[-:!#]|\.(?!\d)/).filter(Boolean);
        if (parts.length < 2) return parts.join("");
        // The last part may be half typed, but counts for more if it is whole.
        return `+${parts.join(" +")}* ${parts.at(-1)}^10`;
      });
      message = { ...message, data };
    }
    super.postMessage(message);
  }
};
