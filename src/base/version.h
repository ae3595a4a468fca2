// Carafe's own version. What `java -version` shows is the JDK's, since tools parse that.
#pragma once

#define CARAFE_VERSION "0.1.0"
