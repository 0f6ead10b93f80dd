# SPDX-License-Identifier: GPL-2.0
#
# Times each of scsi_debug's commands, from its arrival to its completion or its abort.

/^#include "sd.h"/i\
#include <kspan.h>

/^static int scsi_debug_queuecommand(/,/^}/{/^	scsi_set_resid(scp, 0);/i\
	struct kspan_timer *timer = KSPAN_START_KEY(scp, "command");\
\
	kspan_tag_text(timer, "dev", dev_name(&sdp->sdev_gendev));\
	kspan_tag_symbol(timer, "op", opcode, { READ_10, "read" }, { WRITE_10, "write" });
}

s/^\(	*\)scsi_done(\([a-z]*\));/\1kspan_stop(kspan_find(\2, "command"));\n&/

/^static int scsi_debug_abort(/,/^}/{/++num_aborts;/i\
	kspan_cancel(kspan_find(SCpnt, "command"));
}
