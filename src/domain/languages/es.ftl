### Spanish has the pages that visitors see, and not the console.

## The pages of short links, for visitors

visitor-leads-to = Este enlace lleva a
visitor-whole-address = Dirección completa
visitor-advice = Continúa solo si este es el sitio que esperabas.
visitor-go-on = Ir al sitio
visitor-report = Denunciar este enlace
visitor-reason = ¿Qué problema tiene?
visitor-anonymous = No guardamos nada sobre ti.
visitor-send = Enviar denuncia
visitor-thanks = Gracias. Tu denuncia se ha enviado.
visitor-bad-reason = Escribe cuál es el problema, en 1000 caracteres como máximo.
visitor-try-later = No se ha podido enviar la denuncia. Inténtalo más tarde.
visitor-not-found = Este enlace no funciona
visitor-not-found-advice = Comprueba que esté bien escrito o pide uno nuevo a quien te lo envió.
visitor-too-many = Llegaron demasiadas solicitudes desde tu red
visitor-unavailable = Esto no funciona en este momento
visitor-wait = Espera un minuto y vuelve a cargar la página.
visitor-preview = Esto es una vista previa. Puede que los lectores aún no la vean, así que no la compartas.
