document.body.append("Tickreel");
